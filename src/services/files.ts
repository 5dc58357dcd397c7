import { dirname, join } from "node:path"
import { isPlatformError, type PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type Bundle, isWithin } from "../domain/files/Bundle.js"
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

/** Nothing for what is absent or malformed. A disk that cannot be read says neither, so that still fails. */
export const ifSound = <A, E, R>(read: Effect.Effect<A, E, R>): Effect.Effect<Option.Option<A>, PlatformError, R> =>
  Effect.catchAll(Effect.asSome(read), (error) =>
    isPlatformError(error) ? ifMissing(Option.none<A>())(Effect.fail(error)) : Effect.succeedNone,
  )

export const isDiskFull = ({ message }: { readonly message: string }): boolean =>
  /\b(ENOSPC|EDQUOT)\b|No space left on device|Disk quota exceeded/.test(message)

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
const MAX_BUNDLE_ENTRIES = 100_000

const tooLarge = (subject: string, limit: string) =>
  new LimitExceeded({ subject, limit, remedy: "Keep large files and dependencies out of tasks, skills and rules." })

export interface ListedFile {
  readonly path: string
  readonly executable: boolean
  readonly size: number
}

/**
 * The files at and below `paths`, which are relative to `base`, in path order. Missing ones are left out.
 * A link counts as what it points at, which must lie within `boundary` (a real path); the others are `unsafe`.
 */
export const listFiles = Effect.fn("listFiles")(function* (
  base: string,
  paths: ReadonlyArray<string>,
  boundary: string,
) {
  const fs = yield* FileSystem
  const files: Array<ListedFile> = []
  const unsafe: Array<UnsafeLink> = []
  let entries = 0
  // Depth first, with the next entry last. `parents` are real paths.
  const pending = paths.toReversed().map((path) => ({ path: join(path), parents: [] as ReadonlyArray<string> }))
  for (let entry = pending.pop(); entry !== undefined; entry = pending.pop()) {
    const { path, parents } = entry
    if (++entries > MAX_BUNDLE_ENTRIES) return yield* tooLarge(`${base}, at ${path},`, "100,000 files")
    const full = join(base, path)
    const refuse = (fault: UnsafeLink["fault"]) => unsafe.push(new UnsafeLink({ path: full, fault }))
    const real = yield* Effect.merge(fs.realPath(full))
    if (typeof real !== "string") {
      if (yield* Effect.isSuccess(fs.readLink(full))) refuse("points at nothing")
      else yield* ifMissing(undefined)(Effect.fail(real))
    } else if (!isWithin(real, boundary)) refuse("points outside the repository")
    else if (parents.includes(real)) refuse("points at a folder that holds it")
    else {
      const { mode, size, type } = yield* fs.stat(real)
      if (type === "File") files.push({ path, executable: (mode & 0o100) !== 0, size: Number(size) })
      if (type !== "Directory") continue
      const above = [...parents, real]
      for (const name of (yield* fs.readDirectory(real)).toSorted().reverse())
        pending.push({ path: join(path, name), parents: above })
    }
  }
  return { files, unsafe }
})

export const readListed = Effect.fn("readListed")(function* (base: string, files: ReadonlyArray<ListedFile>) {
  const fs = yield* FileSystem
  let bytes = 0
  const excess = files.find(({ size }) => (bytes += size) > MAX_BUNDLE_BYTES)
  if (excess !== undefined) return yield* tooLarge(`${base}, at ${excess.path},`, "64 MiB")
  const bundle: Bundle = yield* Effect.forEach(files, ({ executable, path }) =>
    Effect.map(fs.readFile(join(base, path)), (content) => ({ path, executable, content })),
  )
  return bundle
})

/** Reads what `listFiles` finds into memory, and refuses an unsafe link. */
export const readBundle = Effect.fn("readBundle")(function* (
  base: string,
  paths: ReadonlyArray<string>,
  boundary: string,
) {
  const { files, unsafe } = yield* listFiles(base, paths, boundary)
  return unsafe[0] === undefined ? yield* readListed(base, files) : yield* unsafe[0]
})

export const writeBundle = Effect.fn("writeBundle")(function* (folder: string, bundle: Bundle) {
  const fs = yield* FileSystem
  for (const parent of new Set(bundle.map((file) => dirname(join(folder, file.path)))))
    yield* fs.makeDirectory(parent, { recursive: true })
  for (const file of bundle)
    yield* fs.writeFile(join(folder, file.path), file.content, { mode: file.executable ? 0o755 : 0o644 })
})
