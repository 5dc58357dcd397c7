import { dirname, join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Bundle, type BundledFile, isWithin } from "../domain/files/Bundle.js"
import { LimitExceeded } from "../domain/Refusal.js"

/** Turns "no such file" into a value. */
export const ifMissing =
  <B>(fallback: B) =>
  <A, R>(read: Effect.Effect<A, PlatformError, R>): Effect.Effect<A | B, PlatformError, R> =>
    Effect.catchIf(
      read,
      (error) => error._tag === "SystemError" && error.reason === "NotFound",
      () => Effect.succeed(fallback),
    )

export const readOptional = (path: string) =>
  Effect.flatMap(FileSystem, (fs) => fs.readFileString(path).pipe(ifMissing(undefined)))

/** Sorted names; none when the folder does not exist. */
export const listFolder = (path: string) =>
  Effect.flatMap(FileSystem, (fs) => fs.readDirectory(path).pipe(ifMissing<Array<string>>([]))).pipe(
    Effect.map((names) => names.toSorted()),
  )

export class UnsafeLink extends Schema.TaggedError<UnsafeLink>()("UnsafeLink", {
  path: Schema.String,
  fault: Schema.Literal("points outside the repository", "points at nothing", "points at a folder that holds it"),
}) {
  override get message() {
    return `The link ${this.path} ${this.fault}.`
  }
  get remedy() {
    return "Replace the link with the file itself, or remove it."
  }
}

const MAX_BUNDLE_BYTES = 64 * 2 ** 20

/**
 * Reads files and folders, named relative to `base`, into memory. Missing ones are left out.
 * Links are read as what they point at, which must lie within `boundary` (a real path).
 */
export const readBundle = Effect.fn("readBundle")(function* (
  base: string,
  paths: ReadonlyArray<string>,
  boundary: string,
) {
  const fs = yield* FileSystem
  const files: Array<BundledFile> = []
  let bytes = 0
  const visit = (
    path: string,
    parents: ReadonlyArray<string>,
  ): Effect.Effect<void, PlatformError | UnsafeLink | LimitExceeded> =>
    Effect.gen(function* () {
      const full = join(base, path)
      const real = yield* fs.realPath(full).pipe(ifMissing(undefined))
      if (real === undefined) {
        if (yield* Effect.isSuccess(fs.readLink(full)))
          yield* new UnsafeLink({ path: full, fault: "points at nothing" })
        return
      }
      if (!isWithin(real, boundary))
        return yield* new UnsafeLink({ path: full, fault: "points outside the repository" })
      if (parents.includes(real))
        return yield* new UnsafeLink({ path: full, fault: "points at a folder that holds it" })
      const info = yield* fs.stat(real)
      if (info.type === "Directory") {
        for (const name of (yield* fs.readDirectory(real)).toSorted())
          yield* visit(join(path, name), [...parents, real])
      } else if (info.type === "File") {
        bytes += Number(info.size)
        if (bytes > MAX_BUNDLE_BYTES) {
          return yield* new LimitExceeded({
            subject: `${base}, at ${path},`,
            limit: "64 MiB",
            remedy: "Keep large files out of tasks, skills and rules.",
          })
        }
        files.push({ path, executable: (info.mode & 0o100) !== 0, content: yield* fs.readFile(real) })
      }
    })
  for (const path of paths) yield* visit(join(path), [])
  return files as Bundle
})

export const writeBundle = Effect.fn("writeBundle")(function* (folder: string, bundle: Bundle) {
  const fs = yield* FileSystem
  for (const parent of new Set(bundle.map((file) => dirname(join(folder, file.path)))))
    yield* fs.makeDirectory(parent, { recursive: true })
  for (const file of bundle)
    yield* fs.writeFile(join(folder, file.path), file.content, { mode: file.executable ? 0o755 : 0o644 })
})
