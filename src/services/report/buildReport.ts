import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { layoutOf } from "../../domain/agent/layout.js"
import { itemHash } from "../../domain/evolve/fingerprints.js"
import { evidenceCurve } from "../../domain/evolve/scoreSequential.js"
import { type Course, effectCourse } from "../../domain/report/Course.js"
import { historyOf, pastOf } from "../../domain/report/History.js"
import type { Report } from "../../domain/report/Report.js"
import { itemsOf } from "../../domain/routing/Item.js"
import { listResults, newestResultsFile, resultsFiles } from "../evolve/results.js"
import { liveHarness } from "../project/liveHarness.js"
import { findLog, type Read, readExperiment } from "./readExperiment.js"

const courseOf = ({ experiment, results }: Read): Course =>
  results?.header.design === undefined ? effectCourse(experiment) : { of: "evidence", points: evidenceCurve(results) }

/** The report of one experiment of any kind, from its log or its run folder. */
export const reportExperiment = Effect.fn("reportExperiment")(function* (path: string) {
  const read = yield* readExperiment(yield* findLog(path))
  const report: Report = { experiment: read.experiment, course: courseOf(read), history: null }
  return report
})

/** The report of a repository, led by its newest experiment. */
export const reportRepository = Effect.fn("reportRepository")(function* (project: Project) {
  const { settings } = project
  // Each recheck looks for its confirm among all the others.
  const known = { project, entries: yield* Effect.cached(listResults(project)) }
  const newest = yield* readExperiment(yield* newestResultsFile(project), known)
  const logs = yield* resultsFiles(project)
  const past = yield* Effect.forEach(logs, (file) =>
    Effect.map(
      file === newest.experiment.file ? Effect.succeed(newest) : readExperiment(file, known),
      ({ experiment, results }) => pastOf(experiment, results?.header),
    ),
  )
  const { files } = yield* liveHarness(project)
  const live = itemsOf(files, layoutOf(settings.agent)).map((item) => ({
    name: item.name,
    kind: item.kind,
    always_chars: item.alwaysChars,
    hash: itemHash(item, files),
  }))
  const report: Report = { experiment: newest.experiment, course: courseOf(newest), history: historyOf(past, live) }
  return report
})
