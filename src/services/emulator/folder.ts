import { basename, dirname, join, resolve } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Reader, Unreadable } from "../../domain/emulator/closure/Closure.js"
import { ROOT_FILE } from "../../domain/emulator/contract/Contract.js"
import { stop } from "../../domain/emulator/Stop.js"
import { ifMissing } from "../files.js"
import { Host } from "../ports/Host.js"
import { Store } from "../ports/Store.js"

/** Where an atlas lies: its real folder, and the name of its root file. */
export interface Place {
  readonly folder: string
  readonly root: string
}

export const privateAtlases = Effect.map(Host, ({ env, home }) =>
  join(env.CODEX_HOME || join(home, ".codex"), "emulators"),
)

/** `spec` is the root file, its folder, or the id of a private atlas. */
export const locateAtlas = Effect.fn("locateAtlas")(function* (spec: string) {
  const fs = yield* FileSystem
  const given = resolve((yield* Host).cwd, spec)
  const isFile = (yield* fs.stat(given).pipe(ifMissing(undefined)))?.type === "File"
  for (const file of isFile ? [given] : [join(given, ROOT_FILE), join(yield* privateAtlases, spec, ROOT_FILE)])
    if (yield* fs.exists(file))
      return { folder: yield* fs.realPath(dirname(file)), root: basename(file) } satisfies Place
  return yield* stop(
    "source_not_found",
    spec,
    "",
    `is neither a file, a folder with ${ROOT_FILE}, nor the id of a private atlas`,
  )
})

const MAX_FILE_BYTES = 64 * 2 ** 20

export const readerOf = (folder: string) =>
  Effect.map(
    FileSystem,
    (fs): Reader<PlatformError, never> =>
      (ref) =>
        Effect.gen(function* () {
          const path = join(folder, ref)
          if ((yield* fs.realPath(path)) !== path) return "is reached through a link" as const
          const { type, size } = yield* fs.stat(path)
          if (type !== "File") return "is not a file" as const
          return size > MAX_FILE_BYTES ? ("is over the limit of 64 MiB" as const) : yield* fs.readFile(path)
        }).pipe(
          Effect.catchIf(
            (error) => error._tag === "SystemError" && (error.reason === "NotFound" || error.reason === "BadResource"),
            () => Effect.succeed<Unreadable>("does not exist"),
          ),
        ),
  )

/** One writer of an atlas at a time. Experiments hold it too, so that nothing is sealed under them. */
export const lockAtlas = ({ folder }: Place) =>
  Effect.flatMap(Store, (store) =>
    store.lock(join(folder, ".lock"), { activity: "another emulator command on this atlas" }),
  )

/** Writes the files in order. Owner-only ones get owner-only folders. */
export const writeInto = Effect.fn("writeInto")(function* (
  { folder }: Place,
  files: Iterable<readonly [ref: string, content: string | Uint8Array]>,
  ownerOnly = false,
) {
  const fs = yield* FileSystem
  const store = yield* Store
  for (const [ref, content] of files) {
    if (ownerOnly) yield* fs.makeDirectory(dirname(join(folder, ref)), { recursive: true, mode: 0o700 })
    yield* store.write(join(folder, ref), content, ownerOnly ? 0o600 : undefined)
  }
})

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`

export const jsonLinesText = (rows: ReadonlyArray<unknown>): string =>
  rows.map((row) => `${JSON.stringify(row)}\n`).join("")
