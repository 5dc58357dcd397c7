import { dirname } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { readOptional } from "../files.js"

/** Adds lines to a file that people also edit, in one write, with its own line ends. */
export const appendLines = Effect.fn("appendLines")(function* (path: string, lines: ReadonlyArray<string>) {
  const fs = yield* FileSystem
  const text = (yield* readOptional(path)) ?? ""
  const end = text.includes("\r\n") ? "\r\n" : "\n"
  const start = text === "" || text.endsWith("\n") ? "" : end
  yield* fs.makeDirectory(dirname(path), { recursive: true })
  yield* fs.writeFileString(path, start + lines.join(end) + end, { flag: "a" })
})
