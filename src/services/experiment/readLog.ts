import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeLog, evidenceFolder, headerOf, LOG_FORMAT, parseLines } from "../../domain/experiment/Log.js"
import type { Evidence, Placement, Result } from "../../domain/experiment/Row.js"
import { listFolder, readOptional } from "../files.js"

export class NewerFormat extends Schema.TaggedError<NewerFormat>()("NewerFormat", { file: Schema.String }) {
  override get message() {
    return `${this.file} was written by a newer Cortex.`
  }
  get remedy() {
    return "Upgrade cortex-evolve."
  }
}

/** A log's lines, for a reader that chooses their schema by the start record. */
export const readLogLines = Effect.fnUntraced(function* (file: string) {
  const lines = parseLines((yield* readOptional(file)) ?? "")
  return Number(headerOf(lines)?.format ?? 0) > LOG_FORMAT ? yield* new NewerFormat({ file }) : lines
})

/** An experiment's log. A missing file is an empty one, and unreadable lines are listed, not fatal. */
export const readLog = <R extends Result, I>(file: string, result: Schema.Schema<R, I>) =>
  Effect.map(readLogLines(file), (lines) => decodeLog(lines, result))

/** The files kept beside one row, by name. */
export const readEvidence = Effect.fn("readEvidence")(function* (log: string, row: Placement) {
  const fs = yield* FileSystem
  const folder = evidenceFolder(log, row)
  const files = yield* Effect.forEach(yield* listFolder(folder), (name) =>
    Effect.map(fs.readFileString(join(folder, name)), (text) => [name, text] as const),
  )
  return Object.fromEntries(files) as Evidence
})
