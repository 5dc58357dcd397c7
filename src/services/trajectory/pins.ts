import { isAbsolute } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Pin } from "../../domain/trajectory/ArmReport.js"
import { asDigest } from "../../domain/trajectory/hashedJson.js"
import { operandsOf, scriptsAmong } from "../../domain/trajectory/argv.js"
import { digestFile } from "../digests.js"
import { Trees } from "../ports/Trees.js"
import { unlessMachineFault } from "./machineFaults.js"

const orNothing = unlessMachineFault(undefined)

const regularFile = Effect.fnUntraced(function* (path: string) {
  const real = yield* (yield* FileSystem).realPath(path)
  const { kind, mode } = yield* (yield* Trees).inspect(real)
  return kind === "file" ? { real, executable: (mode & 0o111) !== 0 } : undefined
}, orNothing)

/** The digest of whatever regular file a path leads to now. */
export const currentDigest = Effect.fnUntraced(function* (path: string) {
  const file = yield* regularFile(path)
  return file && asDigest(yield* digestFile(file.real))
}, orNothing)

/** An executable file, by its real path. Nothing when there is none. */
export const pinExecutable = Effect.fn("pinExecutable")(function* (path: string) {
  const file = yield* regularFile(path)
  const digest = file?.executable ? yield* currentDigest(file.real) : undefined
  return file && digest ? ({ path: file.real, digest } satisfies Pin) : undefined
})

/** The scripts that a command names. They keep the path that it gives, so a redirected link is noticed too. */
export const pinScripts = Effect.fn("pinScripts")(function* (
  argv: ReadonlyArray<string>,
  locate: (operand: string) => string | undefined = (operand) => (isAbsolute(operand) ? operand : undefined),
) {
  const files = []
  for (const operand of operandsOf(argv)) {
    const path = locate(operand)
    const file = path === undefined ? undefined : yield* regularFile(path)
    if (path !== undefined && file) files.push({ operand, path, executable: file.executable })
  }
  const pins: Array<Pin> = []
  for (const { operand, path } of scriptsAmong(argv[0] ?? "", files)) {
    const digest = yield* currentDigest(path)
    if (digest !== undefined) pins.push({ path: operand, digest })
  }
  return pins
})

/** The first of the files that is no longer as it was pinned. */
export const firstChanged = Effect.fn("firstChanged")(function* (pins: ReadonlyArray<Pin>) {
  for (const { path, digest } of pins) if ((yield* currentDigest(path)) !== digest) return path
  return undefined
})
