import { join } from "node:path"
import * as Effect from "effect/Effect"
import { WrongState } from "../../domain/cycle/Ruling.js"
import { shellWord } from "../../domain/shell.js"
import type { Project } from "../../domain/Project.js"
import { count } from "../../domain/wording.js"
import { capsOf, type RunOptions } from "../evolve/draft.js"
import { evaluate } from "../evolve/evaluate.js"
import { provenTasks } from "../evolve/planSequential.js"
import { type Score, scoreResults } from "../evolve/scoreResults.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { listTaskIds } from "../project/readTasks.js"
import { requireSoundRouting } from "../routing/checkRouting.js"
import { bury } from "./bury.js"
import { draftCandidate } from "./draftCandidate.js"
import { findPhase } from "./findPhase.js"
import { promote } from "./promote.js"
import { recordCycle } from "./recordCycle.js"
import { readState } from "./records.js"
import { writeBaseline } from "./writeBaseline.js"

export interface EvolveOptions extends Omit<RunOptions, "tasks"> {
  /** Without it, a kept candidate waits in `.evolve/candidate`. */
  readonly promote?: boolean | undefined
  /** Starts a cycle although the barren limit is reached. */
  readonly force?: boolean | undefined
}

export interface EvolveResult {
  /** The verdict, BARREN, or STOPPED when the barren limit kept a cycle from starting. */
  readonly outcome: string
  readonly candidate: string | null
  readonly action: string
  /** Whether the barren limit is reached. */
  readonly stop: boolean
  readonly draft_cost_usd: number | null
  readonly score: Score | null
}

const requireEnoughTasks = Effect.fnUntraced(function* (project: Project) {
  const needed = Math.max(1, project.settings.collection.min_valid_tasks)
  const present = (yield* listTaskIds(project.paths.tasks)).length
  const valid = present < needed ? present : (yield* provenTasks(project, undefined)).tasks.length
  if (valid >= needed) return
  yield* new WrongState({
    problem: `A cycle needs ${count(needed, "valid task")}, and this repository has ${valid}.`,
    remedy: "Add tasks with /harvest or `cortex mine`, and check them with `cortex preflight`.",
  })
})

const closeCycle = Effect.fnUntraced(function* (project: Project, name: string, verdict: string) {
  // The record goes last: until it is made, the next run closes this cycle again.
  if (verdict === "KEEP")
    yield* Effect.catchTag(writeBaseline(project), "VerdictMismatch", ({ message }) => note(message))
  return yield* recordCycle(project, { outcome: verdict === "KEEP" ? "KEEP" : "KILL", name })
})

const carryOut = Effect.fnUntraced(function* (project: Project, name: string, verdict: string, options: EvolveOptions) {
  if (verdict === "KEEP" && !options.promote)
    return {
      action: `not promoted: run \`cortex promote ${shellWord(name)}\`, or this again with --promote`,
      stop: false,
    }
  if (verdict !== "KEEP" && verdict !== "KILL")
    return { action: "undecided: the next run takes it up again", stop: false }
  const { next } = yield* verdict === "KEEP" ? promote(project, { name }) : bury(project, { name, from: "candidate" })
  const stop = next !== null && (yield* closeCycle(project, name, verdict)).stop
  return { action: verdict === "KEEP" ? "promoted" : "buried", stop }
})

/** One whole cycle without a person. Run again after any interruption, it takes up where it was. */
export const evolve = Effect.fn("evolve")(function* (project: Project, options: EvolveOptions = {}) {
  yield* (yield* Store).lock(join(project.paths.runs, ".evolve.lock"), { activity: "another `cortex evolve`" })
  const result = (outcome: string, action: string, rest: Partial<EvolveResult>): EvolveResult => ({
    outcome,
    candidate: null,
    action,
    stop: false,
    draft_cost_usd: null,
    score: null,
    ...rest,
  })
  const phase = yield* findPhase(project)
  if (["C", "prune", "error"].includes(phase.phase))
    return yield* new WrongState({
      problem: `A cycle cannot start: ${phase.message}.`,
      remedy: "Run this again once `cortex phase` shows that settled.",
    })

  let name = phase.candidate
  let draftCost: number | null = null
  if (name === null) {
    const { barren_streak, unrecorded } = yield* readState(project)
    if (unrecorded !== undefined) {
      const { stop } = yield* closeCycle(project, unrecorded.name, unrecorded.verdict)
      return result(unrecorded.verdict, "recorded the last cycle", { candidate: unrecorded.name, stop })
    }
    if (barren_streak >= project.settings.collection.stop_after_barren_cycles && !options.force)
      return result("STOPPED", `the last ${count(barren_streak, "cycle")} kept nothing; --force starts another`, {
        stop: true,
      })
    yield* requireSoundRouting(project)
    yield* requireEnoughTasks(project)
    const draft = yield* draftCandidate(project)
    draftCost = draft.cost
    if (draft._tag === "Barren") {
      const { stop } = yield* recordCycle(project, { outcome: "BARREN", note: draft.reason })
      return result("BARREN", draft.reason, { stop, draft_cost_usd: draftCost })
    }
    name = draft.name
  }

  const { usd } = capsOf(project, options)
  const budgetUsd = usd === null ? undefined : Math.max(0, usd - (draftCost ?? 0))
  const score =
    phase.file !== null && (phase.verdict === "KEEP" || phase.verdict === "KILL")
      ? yield* scoreResults(project, join(project.root, phase.file), name)
      : yield* evaluate(project, {
          candidates: [name],
          parallel: options.parallel,
          maxRuns: options.maxRuns,
          budgetUsd,
        })
  const { action, stop } = yield* carryOut(project, name, score.verdict, options)
  return result(score.verdict, action, { candidate: name, stop, draft_cost_usd: draftCost, score })
}, Effect.scoped)
