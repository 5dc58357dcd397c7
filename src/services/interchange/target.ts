// Where an export goes.
import { join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { InvalidRequest } from "../../domain/Refusal.js"
import { ifMissing, listFolder } from "../files.js"
import { Host } from "../ports/Host.js"
import { Store } from "../ports/Store.js"

const exists = (out: string) =>
  new InvalidRequest({ problem: `${out} exists already.`, remedy: "Remove it, or choose another --out." })

/** The file to write. An export never replaces anything. */
export const freshFile = Effect.fn("freshFile")(function* (out: string) {
  const path = resolve((yield* Host).cwd, out)
  return (yield* (yield* FileSystem).exists(path)) ? yield* exists(out) : path
})

const UNFINISHED = ".unfinished"
const LOCK = ".lock"

/**
 * Fills a folder that is new, empty, or left by an export that was cut short. Whatever `write` puts into the folder
 * that it is given appears only once all of it is written.
 */
export const intoFreshFolder = Effect.fn("intoFreshFolder")(function* <A, E, R>(
  given: string,
  write: (folder: string) => Effect.Effect<A, E, R>,
) {
  const fs = yield* FileSystem
  const out = resolve((yield* Host).cwd, given)
  const staging = join(out, UNFINISHED)
  const info = yield* fs.stat(out).pipe(ifMissing(undefined))
  if (info !== undefined && info.type !== "Directory") return yield* exists(given)
  const present = yield* listFolder(out)
  if (present.length > 0 && !present.includes(UNFINISHED)) return yield* exists(given)

  yield* (yield* Store).lock(join(staging, LOCK), { activity: "another export to that folder" })
  const staged = Effect.map(listFolder(staging), (names) => names.filter((name) => name !== LOCK))
  for (const name of yield* staged) yield* fs.remove(join(staging, name), { recursive: true })
  const discard = fs.remove(staging, { recursive: true })
  const written = yield* Effect.onError(write(staging), () =>
    present.length > 1 ? Effect.void : Effect.ignore(discard),
  )
  yield* Effect.gen(function* () {
    for (const name of yield* staged)
      if (!present.includes(name)) yield* fs.rename(join(staging, name), join(out, name))
    yield* discard
  }).pipe(Effect.uninterruptible)
  return { out, ...written }
}, Effect.scoped)
