import { basename, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Header } from "../../domain/evolve/Header.js"
import { StartRecord } from "../../domain/evolve/StartRecord.js"
import type { Results } from "../../domain/evolve/Results.js"
import { RolloutResult } from "../../domain/experiment/Job.js"
import { decodeEnd, type End, type Log } from "../../domain/experiment/Log.js"
import { describeProblems } from "../../domain/files/decode.js"
import { outerRecords } from "../../domain/files/jsonLines.js"
import type { Project } from "../../domain/Project.js"
import { readLog } from "../experiment/readLog.js"
import { listFolder } from "../files.js"
import { Store } from "../ports/Store.js"

export class NoResults extends Schema.TaggedError<NoResults>()("NoResults", { problem: Schema.String }) {
  override get message() {
    return this.problem
  }
  get remedy() {
    return "Name a file of .evolve/runs, or measure a candidate with `cortex evaluate <candidate>`."
  }
}

/** A results file by its first and last records. */
export interface ResultsEntry {
  readonly file: string
  readonly header: Header
  /** Absent while it runs, and after it was killed or paused. */
  readonly end: End | undefined
}

const decodeHeader = Schema.decodeUnknownOption(StartRecord)

/** The paths of the results files, in the order in which they began. */
export const resultsFiles = ({ paths }: Project) =>
  Effect.map(listFolder(paths.runs), (names) =>
    names.filter((name) => name.endsWith(".jsonl")).map((name) => join(paths.runs, name)),
  )

/** Nothing for a file without a sound start record. The rows between are not even decoded as text. */
export const readEntry = (file: string) =>
  Effect.flatMap(FileSystem, (fs) =>
    Effect.map(fs.readFile(file), (bytes): ResultsEntry | undefined => {
      const [first, last] = outerRecords(bytes)
      const header = first?.event === "start" ? Option.getOrUndefined(decodeHeader(first)) : undefined
      return header && { file, header, end: decodeEnd(last) }
    }),
  )

/** Every experiment in `.evolve/runs`, the latest to begin first. */
export const listResults = Effect.fn("listResults")(function* (project: Project) {
  const entries = yield* Effect.forEach((yield* resultsFiles(project)).toReversed(), readEntry)
  return entries.filter((entry) => entry !== undefined)
})

/** A log as an experiment on a repository's tasks. */
export const resultsOf = Effect.fnUntraced(function* (file: string, log: Log<RolloutResult>, running: boolean) {
  if (log.header === undefined && log.rows.length === 0)
    return yield* new NoResults({ problem: `${file} does not exist, or holds no results.` })
  // Only the original's earliest files may lack one, and their rows have no launch number.
  if (log.header === undefined && log.rows.some(({ seq }) => seq !== undefined))
    return yield* new NoResults({ problem: `The start record of ${basename(file)} is missing or damaged.` })
  const header = yield* Effect.mapError(
    Schema.decodeUnknown(StartRecord)(log.header ?? {}),
    (error) =>
      new NoResults({
        problem: `The start record of ${basename(file)} is damaged: ${describeProblems(error).join("; ")}`,
      }),
  )
  const results: Results = { ...log, file, header, running }
  return results
})

export const readResults = Effect.fn("readResults")(function* (file: string) {
  return yield* resultsOf(file, yield* readLog(file, RolloutResult), yield* (yield* Store).isLocked(file))
})

/** The rows alone, for a reader that has the file's entry. */
export const readRows = ({ file }: ResultsEntry) => Effect.map(readLog(file, RolloutResult), ({ rows }) => rows)

/** The results file that was written to last. */
export const newestResultsFile = Effect.fn("newestResultsFile")(function* (project: Project) {
  const fs = yield* FileSystem
  const files = yield* resultsFiles(project)
  const times = yield* Effect.forEach(files, (file) =>
    Effect.map(fs.stat(file), ({ mtime }) => Option.getOrUndefined(mtime)?.getTime() ?? 0),
  )
  return (
    files[times.lastIndexOf(Math.max(...times))] ??
    (yield* new NoResults({ problem: "There are no results in .evolve/runs." }))
  )
})
