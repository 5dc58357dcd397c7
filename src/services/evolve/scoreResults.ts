import { basename, dirname } from "node:path"
import * as Effect from "effect/Effect"
import { type Header, thresholdsOf } from "../../domain/evolve/Header.js"
import type { Results } from "../../domain/evolve/Results.js"
import { type RecheckScore, sameAddition, scoreRecheck } from "../../domain/evolve/scoreRecheck.js"
import {
  type CalibrationScore,
  scoreCalibration,
  scoreSequential,
  type SequentialScore,
} from "../../domain/evolve/scoreSequential.js"
import { scoreSweep } from "../../domain/evolve/scoreSweep.js"
import type { Project } from "../../domain/Project.js"
import { listResults, newestResultsFile, readResults } from "./results.js"

export type Score = RecheckScore | SequentialScore | CalibrationScore

/** The function that scores this experiment. A recheck's needs its confirm and the rechecks since, from the same folder. */
export const scorerFor = Effect.fn("scorerFor")(function* (
  project: Project,
  file: string,
  header: Header,
  focus?: string,
  entries?: ReturnType<typeof listResults>,
) {
  const thresholds = thresholdsOf(project.settings)
  if (header.design !== undefined) return (results: Results): Score => scoreSequential(results, focus)
  if (header.kind === "calibrate")
    return (results: Results): Score => scoreCalibration(results, project.settings.measurement.max_runs_per_cycle)
  const alone = (results: Results): Score => scoreSweep(results, thresholds)
  if (header.phase !== "recheck") return alone

  const beside = yield* entries ?? listResults({ ...project, paths: { ...project.paths, runs: dirname(file) } })
  const before = beside.filter(
    (entry) =>
      basename(entry.file) < basename(file) && entry.header.kind === "sweep" && sameAddition(entry.header, header),
  )
  const latest = before.find((entry) => entry.header.phase === "confirm")
  // A repeated confirm is pooled with the earlier ones, so it inherits their rechecks too.
  const since = latest?.header.pooled?.files[0] ?? basename(latest?.file ?? file)
  const earlier = before.filter((entry) => entry.header.phase === "recheck" && basename(entry.file) > since)
  const [confirm, ...rechecks] = yield* Effect.forEach(
    latest === undefined ? [] : [latest, ...earlier.toReversed()],
    (entry) => Effect.map(readResults(entry.file), (results) => scoreSweep(results, thresholds)),
  )
  return (results: Results): Score => scoreRecheck(scoreSweep(results, thresholds), confirm, rechecks)
})

/**
 * Works out an experiment's verdict from its results file; the newest one unless a file is named.
 * `focus` names one candidate or item of an experiment that tested several.
 */
export const scoreResults = Effect.fn("scoreResults")(function* (project: Project, file?: string, focus?: string) {
  const results = yield* readResults(file ?? (yield* newestResultsFile(project)))
  return (yield* scorerFor(project, results.file, results.header, focus))(results)
})
