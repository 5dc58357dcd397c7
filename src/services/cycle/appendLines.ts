import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { ifMissing } from "../files.js"
import { Store } from "../ports/Store.js"

/**
 * Adds lines to a file that people also edit, with its own line ends. The file is replaced whole, so that a full disk
 * leaves no half line; where two commands could meet, call it within `exclusively`.
 */
export const appendLines = Effect.fn("appendLines")(function* (path: string, lines: ReadonlyArray<string>) {
  const bytes = Buffer.from(yield* (yield* FileSystem).readFile(path).pipe(ifMissing(new Uint8Array())))
  const end = bytes.includes("\r\n") ? "\r\n" : "\n"
  const start = bytes.length === 0 || bytes.at(-1) === 10 ? "" : end
  yield* (yield* Store).write(path, Buffer.concat([bytes, Buffer.from(start + lines.join(end) + end)]))
})
