import * as Effect from "effect/Effect"
import { type Ruling, WrongState } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { arrivalEdits, candidateParcel, listCandidates, findLiveItem } from "./items.js"
import { journalEdit } from "./records.js"
import { type Moves, settleRemoval } from "./settleRemoval.js"
import { awaitingCycle, nextFor, objection, overrulable, standingOf } from "./standing.js"
import { applyChange, changingItems } from "./transaction.js"

/** Makes a candidate live, on a KEEP or an accepted swap that still holds. */
export const promote = Effect.fn("promote")(function* (
  project: Project,
  { force = false, name }: { readonly name: string; readonly force?: boolean | undefined },
) {
  const standing = yield* standingOf(project, { candidate: name })
  const kept = (ruling: Ruling) =>
    ruling.candidate === name &&
    (ruling.verdict === "KEEP" || (ruling.verdict === "ACCEPT" && ruling.candidate_fired_runs !== 0))
  const problem = objection(name, standing, kept)
  if (problem === undefined && standing?.ruling.mode === "replace")
    return yield* settleRemoval(project, standing.ruling)

  if (!(yield* listCandidates(project)).includes(name)) {
    const live = (yield* findLiveItem(project, name)) !== undefined
    return yield* new WrongState({
      problem: live ? `${name} is already live.` : `There is no candidate "${name}" in .evolve/candidate.`,
      remedy: "`cortex phase` says what comes next.",
    })
  }
  const { edits, promoted } = yield* arrivalEdits(project, yield* candidateParcel(project, name))
  if (problem !== undefined && !force) return yield* overrulable("promote", problem, nextFor(name, standing))

  const forcing = { kind: promoted.kind, action: "promoted with --force", overruled: problem }
  const record =
    problem === undefined && standing !== undefined
      ? yield* awaitingCycle(project, name, standing.ruling)
      : { edits: [yield* journalEdit(project, name, forcing)], next: null }
  yield* applyChange(project, [...edits, ...record.edits])
  const moves: Moves = {
    promoted,
    buried: [],
    verdict: standing?.ruling.verdict ?? null,
    forced: problem !== undefined,
    next: record.next,
  }
  return moves
}, changingItems)
