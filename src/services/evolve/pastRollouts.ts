import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { RolloutRow } from "../../domain/evolve/Results.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import type { Project } from "../../domain/Project.js"
import { resultsFiles } from "./results.js"

type PastRollout = Pick<RolloutRow, "v" | "t" | "seq" | "retried" | "pass" | "valid" | "skills" | "visible">

const isBit = (value: unknown) => value === 0 || value === 1
const isList = (value: unknown) => Array.isArray(value ?? [])

/** Checked by hand: a schema takes several times as long, which shows in a year of rows. */
const isPastRollout = (row: Record<string, unknown> | undefined): row is PastRollout =>
  typeof row?.v === "string" &&
  typeof row.t === "string" &&
  isBit(row.pass) &&
  isBit(row.valid) &&
  isList(row.skills) &&
  isList(row.visible)

/** Reads every experiment's rows, one experiment at a time and the latest first. For tallies, never for verdicts. */
export const mapPastRollouts = Effect.fn("mapPastRollouts")(function* <A>(
  project: Project,
  read: (experiment: { readonly file: string; readonly candidate: string }, rows: ReadonlyArray<PastRollout>) => A,
) {
  const fs = yield* FileSystem
  return yield* Effect.forEach((yield* resultsFiles(project)).toReversed(), (file) =>
    Effect.map(fs.readFileString(file), (text) => {
      const records = text.trim().split("\n").map(parseRecord)
      return read({ file, candidate: String(records[0]?.candidate ?? "") }, records.filter(isPastRollout))
    }),
  )
})
