import * as Effect from "effect/Effect"
import { settles, VerdictMismatch } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { settleRemoval } from "../cycle/settleRemoval.js"
import { nextFor, objection, standingOf } from "../cycle/standing.js"
import { changingItems } from "../cycle/transaction.js"

/** Carries out the verdict on a narrowing or a merge: the swap on ACCEPT, else the candidate's burial. */
export const settleSwap = Effect.fn("settleSwap")(function* (project: Project, name: string) {
  const standing = yield* standingOf(project, { candidate: name })
  const problem = objection(name, standing, ({ candidate, verdict }) => candidate === name && settles(verdict))
  if (standing !== undefined && problem === undefined) return yield* settleRemoval(project, standing.ruling)
  const next =
    standing === undefined
      ? `cortex sweep --candidate ${name} --replace <items> --phase confirm`
      : nextFor(name, standing)
  return yield* new VerdictMismatch({ problem: `Cannot settle the swap: ${problem}.`, remedy: `Run \`${next}\`.` })
}, changingItems)
