import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { RolloutResult } from "../../domain/experiment/Job.js"
import { Placement } from "../../domain/experiment/Row.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import type { Project } from "../../domain/Project.js"
import { listResults, type ResultsEntry } from "./results.js"

/** The fields that have no defaults, so that a row can be checked where it lies. Decoding takes several times as long. */
const PastRollout = Schema.Struct({
  ...Placement.pick("v", "t", "seq", "retried").fields,
  ...RolloutResult.pick("pass", "valid", "skills", "visible").fields,
})
const isPastRollout = Schema.is(PastRollout)

/** Reads every experiment's rows, one experiment at a time and the latest first. For tallies, never for verdicts. */
export const mapPastRollouts = Effect.fn("mapPastRollouts")(function* <A>(
  project: Project,
  read: (entry: ResultsEntry, rows: ReadonlyArray<typeof PastRollout.Type>) => A,
) {
  const fs = yield* FileSystem
  return yield* Effect.forEach(yield* listResults(project), (entry) =>
    Effect.map(fs.readFileString(entry.file), (text) => {
      const records: ReadonlyArray<unknown> = text.split("\n").map((line) => line && parseRecord(line))
      return read(
        entry,
        records.filter((record) => isPastRollout(record)),
      )
    }),
  )
})
