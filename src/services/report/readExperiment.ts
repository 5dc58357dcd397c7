import { basename, dirname, join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { evolvePaths, type Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import type { Results } from "../../domain/evolve/Results.js"
import { RolloutResult } from "../../domain/experiment/Job.js"
import { decodeLog, headerOf, type Log } from "../../domain/experiment/Log.js"
import { scoredExperiment, summarisedExperiment, unscorable } from "../../domain/report/conclusions.js"
import { type Experiment, type Facts, factsOf } from "../../domain/report/Experiment.js"
import { ReportedResult } from "../../domain/report/Rollout.js"
import { Settings } from "../../domain/settings/Settings.js"
import { nextCommand } from "../evolve/nextCommand.js"
import { type listResults, resultsOf } from "../evolve/results.js"
import { scorerFor } from "../evolve/scoreResults.js"
import { readLogLines } from "../experiment/readLog.js"
import { ifMissing } from "../files.js"
import { Host } from "../ports/Host.js"
import { Store } from "../ports/Store.js"
import { openProject } from "../project/openProject.js"

const noExperiment = (path: string) =>
  new InvalidRequest({
    problem: `${path} holds no experiment.`,
    remedy: "Name a file of .evolve/runs, a trajectory's run folder, or a folder in an atlas's runs/.",
  })

/** The log that a path stands for: the file itself, a run folder's, or that of a folder of evidence. */
export const findLog = Effect.fn("findLog")(function* (path: string) {
  const fs = yield* FileSystem
  const given = resolve((yield* Host).cwd, path)
  const typeOf = (file: string) => Effect.map(fs.stat(file).pipe(ifMissing(undefined)), (info) => info?.type)
  if ((yield* typeOf(given)) === "File") return given
  for (const file of [join(given, "rollouts.jsonl"), `${given}.jsonl`])
    if ((yield* typeOf(file)) === "File") return file
  return yield* noExperiment(path)
})

/** A results file may have been copied out of its repository, as a CI artifact is. */
const projectAround = (file: string) =>
  Effect.catchTag(openProject(dirname(file)), "NotARepository", () =>
    Effect.succeed<Project>({
      root: dirname(file),
      paths: evolvePaths(dirname(file)),
      settings: Schema.decodeSync(Settings)({}),
    }),
  )

export interface Read {
  readonly experiment: Experiment
  /** Of a sound experiment on a repository's tasks. */
  readonly results?: Results
}

/** What a reader of many logs has at hand for all of them. */
interface Surroundings {
  readonly project: Project
  readonly entries?: ReturnType<typeof listResults>
}

const score = Effect.fnUntraced(function* ({ project, entries }: Surroundings, facts: Facts, results: Results) {
  const scored = (yield* scorerFor(project, results.file, results.header, undefined, entries))(results)
  const recorded = results.end?.summary?.verdict ?? scored.verdict
  const changed =
    recorded === scored.verdict
      ? []
      : [`It ended as ${recorded}, but its rows and the present settings give ${scored.verdict}.`]
  const warned = { ...facts, warnings: [...facts.warnings, ...changed] }
  const read: Read = { experiment: scoredExperiment(warned, results.header, scored, nextCommand(scored)), results }
  return read
})

/** Reads a log of any kind. Damage is part of the answer, not a failure. */
export const readExperiment = Effect.fn("readExperiment")(function* (file: string, known?: Surroundings) {
  const lines = yield* readLogLines(file)
  const header = headerOf(lines)
  const isRunning = (log: Log) =>
    log.end === undefined ? Effect.flatMap(Store, (store) => store.isLocked(file)) : Effect.succeed(false)
  if (
    header === undefined ||
    header.kind === "trajectory" ||
    header.kind === "emulator" ||
    basename(file) === "rollouts.jsonl"
  ) {
    const log = decodeLog(lines, ReportedResult)
    if (header === undefined && log.rows.length === 0 && !file.endsWith(".jsonl")) return yield* noExperiment(file)
    const facts = factsOf(file, log, yield* isRunning(log))
    return { experiment: header === undefined ? unscorable(facts) : summarisedExperiment(facts, log) } as Read
  }
  const log = decodeLog(lines, RolloutResult)
  const running = yield* isRunning(log)
  const facts = factsOf(file, log, running)
  const damaged: Read = { experiment: unscorable(facts) }
  const around = known ?? { project: yield* projectAround(file) }
  return yield* resultsOf(file, log, running).pipe(
    Effect.flatMap((results) => score(around, facts, results)),
    Effect.catchTag("NoResults", () => Effect.succeed(damaged)),
    // No schema covers a policy's design, so a mangled one shows only when it is replayed.
    Effect.catchAllDefect((defect) => (header.design === undefined ? Effect.die(defect) : Effect.succeed(damaged))),
  )
})
