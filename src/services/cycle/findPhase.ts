import * as Effect from "effect/Effect"
import { reasonOf, resultsPath } from "../../domain/cycle/Ruling.js"
import { shellWord } from "../../domain/shell.js"
import type { Project } from "../../domain/Project.js"
import { count } from "../../domain/wording.js"
import { listResults, readResults } from "../evolve/results.js"
import { Store } from "../ports/Store.js"
import { listCandidates, findLiveItem } from "./items.js"
import { readState } from "./records.js"
import { nextFor, standingOf } from "./standing.js"
import { finishInterruptedChange } from "./transaction.js"

export interface Phase {
  readonly phase: "A" | "B" | "C" | "D" | "relaunch" | "prune" | "error"
  readonly message: string
  readonly candidate: string | null
  /** The results file of this candidate, never of an earlier cycle. */
  readonly file: string | null
  readonly verdict: string | null
  readonly next: string | null
}

/** The experiment that holds the lab, if one does. Its file is absent for a moment after it starts. */
export const runningExperiment = Effect.fn("runningExperiment")(function* (project: Project) {
  const store = yield* Store
  if (!(yield* store.isLocked(project.paths.sweepLock))) return undefined
  const unfinished = (yield* listResults(project)).filter(({ end }) => end === undefined)
  const [entry = unfinished[0]] = yield* Effect.filter(unfinished, ({ file }) => store.isLocked(file))
  const rollouts = entry === undefined ? 0 : (yield* readResults(entry.file)).rows.length
  return { entry, progress: `${count(rollouts, "rollout")} done` }
})

/** Where the cycle stands, decided from the files alone. */
export const findPhase = Effect.fn("findPhase")(function* (project: Project) {
  yield* finishInterruptedChange(project)
  const [name, ...others] = yield* listCandidates(project)
  const at = (phase: Phase["phase"], message: string, rest: Partial<Phase> = {}): Phase => ({
    phase,
    message,
    candidate: name ?? null,
    file: null,
    verdict: null,
    next: null,
    ...rest,
  })
  if (others.length > 0)
    return at("error", `a cycle takes one candidate: bury all but one of ${[name, ...others].join(", ")}`, {
      candidate: null,
    })

  const running = yield* runningExperiment(project)
  if (running?.entry?.header.mode === "replace" || running?.entry?.header.kind === "prune")
    return at("prune", `a prune measurement is running, ${running.progress}; try again later`)
  if (name === undefined) {
    const { unrecorded } = yield* readState(project)
    return unrecorded === undefined
      ? at("A", "no candidate: a fresh cycle")
      : at("A", `no candidate, but the cycle of ${unrecorded.name} is not recorded yet`, {
          next: `cortex cycle ${unrecorded.verdict} ${shellWord(unrecorded.name)}`,
        })
  }
  if (running !== undefined) {
    const file = running.entry?.header.candidate === name ? resultsPath(running.entry) : null
    return at("C", file ? `${name} is being measured, ${running.progress}` : "another experiment is running", { file })
  }

  const standing = yield* standingOf(project, { candidate: name })
  const next = nextFor(name, standing)
  if (standing?.ruling.mode === "replace") return at("prune", `${name} is a swap that /prune is measuring`, { next })
  if ((yield* findLiveItem(project, name)) !== undefined)
    return at("prune", `${name} would replace the live item of that name, which is a swap for /prune`)
  if (standing?.ruling.candidate !== name) return at("B", `${name} has not been measured as it stands`, { next })
  const { ruling, stale } = standing
  if (stale.length > 0) return at("B", `${name} must be measured again: ${stale.join("; ")}`, { next })
  const file = resultsPath(ruling)
  return ruling.finished || ruling.truncated
    ? at("D", `${name}: ${reasonOf(ruling)}`, { file, verdict: ruling.verdict, next })
    : at("relaunch", `the measurement of ${name} stopped after ${count(ruling.rollouts, "rollout")}`, { file, next })
})
