// A candidate must not get a fresh chance at KEEP merely because it is asked about in other company or on more tasks.
import { basename } from "node:path"
import * as Effect from "effect/Effect"
import { type Header, sharesArms } from "../../domain/evolve/Header.js"
import { armOf } from "../../domain/evolve/Design.js"
import { scoreSequential } from "../../domain/evolve/scoreSequential.js"
import type { Project } from "../../domain/Project.js"
import { taskChanges } from "./boundVerdict.js"
import { readResults, type ResultsEntry } from "./results.js"

/** Earlier experiments with at least these arms whose tasks are all still as they were, the latest first. */
export const standingExperiments = Effect.fn("standingExperiments")(function* (
  project: Project,
  earlier: ReadonlyArray<ResultsEntry>,
  now: Header,
) {
  return yield* Effect.filter(
    earlier.filter(({ header }) => sharesArms(header, now)),
    ({ header }) => Effect.map(taskChanges(project, header), (changes) => changes.length === 0),
  )
})

/** What earlier evaluations that still stand have found about one of this experiment's candidates. */
export const precedentsOf = Effect.fn("precedentsOf")(function* (
  project: Project,
  earlier: ReadonlyArray<ResultsEntry>,
  now: Header,
  name: string,
) {
  const { base = "", [armOf(name, Object.keys(now.candidates).length)]: cand = "" } = now.arm_fingerprints
  const entries = yield* standingExperiments(project, earlier, { ...now, arm_fingerprints: { base, cand } })
  const found = yield* Effect.forEach(entries, ({ end, file }) =>
    Effect.map(readResults(file), (results) => {
      const standing = scoreSequential(results, name).items.find((item) => item.name === name)
      return { file, finished: end?.event === "done", verdict: standing?.verdict, summary: standing?.summary }
    }),
  )
  const kills = found.filter(({ verdict }) => verdict === "KILL")
  const open = found.find(({ finished, verdict }) => !finished && verdict !== "KILL" && verdict !== "KEEP")
  return {
    /** An experiment that no further task can replace: it is undecided, or it saw the candidate do harm. */
    binding: (kills.find(({ summary }) => summary?.cause === "Regressed") ?? open)?.file,
    killedIn: kills[0]?.file,
    /** The tasks on which it has had its chance to show a gain. */
    tried: new Set(
      kills.flatMap(({ summary }) => summary?.tasks.filter(({ role }) => role === "theme").map(({ id }) => id) ?? []),
    ),
  }
})

/** Every earlier experiment on one of these very candidates, whatever else was different. */
export const earlierAttempts = (earlier: ReadonlyArray<ResultsEntry>, now: Header) =>
  earlier
    .filter(({ header }) =>
      Object.values(now.candidates).some((hash) => Object.values(header.candidates).includes(hash)),
    )
    .map(({ file }) => basename(file))
