import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { LimitExceeded } from "../../domain/Refusal.js"
import { irregular } from "../digests.js"
import { Trees } from "../ports/Trees.js"

/** A regular file, never a link or a pipe, refused by its size before it is read. */
export const readSmallFile = Effect.fn("readSmallFile")(function* (path: string, kibibytes: number) {
  const { kind, size } = yield* (yield* Trees).inspect(path)
  if (kind !== "file") return yield* irregular(path, kind)
  if (size > kibibytes * 1024)
    return yield* new LimitExceeded({ subject: path, limit: `${kibibytes} KiB`, remedy: "Make the file smaller." })
  return yield* (yield* FileSystem).readFile(path)
})
