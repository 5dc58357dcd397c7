import * as fs from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { foldersAbove } from "../../domain/files/Bundle.js"
import type { Change } from "../../domain/workspace/Change.js"
import { toolVariables } from "../../domain/workspace/installPlan.js"
import { Host } from "../../services/ports/Host.js"
import { type Output, Process, succeeded } from "../../services/ports/Process.js"
import type { Box } from "../../services/ports/Workspace.js"
import { makeBox, type Surroundings } from "./boxes.js"
import { MOUNTED_ROOT, overlayArgs } from "./bubblewrap.js"
import { onDisk, place, storageFailed } from "./disk.js"
import type { Storage } from "./storage.js"

export interface Stack {
  readonly box: Box
  /** The folder of the host that receives the writes: an overlay's upper folder, or the whole copy. */
  readonly written: string
}

export const lastWords = ({ exit, stdout, stderr }: Output): string => {
  if (exit._tag === "NotStarted") return exit.reason
  const text = [stdout, stderr]
    .map((stream) => stream.toString().trim().slice(-1500))
    .join("\n")
    .trim()
  return exit._tag === "TimedOut" ? `it timed out\n${text}`.trim() : text
}

const mustSucceed = (output: Output) =>
  succeeded(output) ? Effect.void : Effect.fail(storageFailed(lastWords(output)))

/** Shares blocks where the file system can. Times are kept, so that git trusts its index. */
const copyLayer = Effect.fnUntraced(function* (layer: string, target: string) {
  const { env, platform } = yield* Host
  const child = yield* Process
  const copy = (...flags: ReadonlyArray<string>) =>
    child.run({ argv: ["cp", "-RPpf", ...flags, `${layer}/.`, target], cwd: "/", env })
  if (!succeeded(yield* copy(platform === "darwin" ? "-c" : "--reflink=auto"))) yield* mustSucceed(yield* copy())
})

/** A throwaway, writable union of read-only layers, lowest first. */
export const openStack = Effect.fnUntraced(function* (
  storage: Storage,
  surroundings: Surroundings,
  layers: ReadonlyArray<string>,
  env: Readonly<Record<string, string>>,
) {
  const folder = yield* surroundings.bwrap === undefined ? storage.temporary : storage.lingering
  const [written, work] = [join(folder, "repo"), join(folder, "work")]
  yield* onDisk(() => fs.mkdirSync(written))
  if (surroundings.bwrap === undefined) {
    for (const layer of layers) yield* copyLayer(layer, written)
    return {
      box: yield* makeBox(surroundings, { folder, root: written, env: { ...toolVariables(written), ...env } }),
      written,
    } satisfies Stack
  }
  yield* onDisk(() => fs.mkdirSync(work))
  const args = overlayArgs(layers, written, work)
  return {
    box: yield* makeBox(surroundings, {
      folder,
      root: MOUNTED_ROOT,
      args,
      env: { ...toolVariables(MOUNTED_ROOT), ...env },
    }),
    written,
  } satisfies Stack
})

/** As git would, this also removes the folders that deletions leave empty. */
export const applyChanges = Effect.fnUntraced(function* ({ box, written }: Stack, changes: ReadonlyArray<Change>) {
  yield* onDisk(() => changes.forEach(({ path, after }) => after && place(written, path, after)))
  // A write has already replaced whatever was above or below it.
  const writes = new Set(changes.flatMap(({ path, after }) => (after ? [path] : [])))
  const filled = new Set([...writes].flatMap(foldersAbove))
  const deleted = changes
    .filter(
      ({ path, after }) => !after && !filled.has(path) && !foldersAbove(path).some((folder) => writes.has(folder)),
    )
    .map(({ path }) => path)
  if (deleted.length === 0) return
  // Only the kernel can mark a deletion in an overlay.
  const emptied = [...new Set(deleted.flatMap(foldersAbove))].toSorted((left, right) => right.length - left.length)
  for (const [paths, command] of [
    [deleted, "xargs -0 rm -f --"],
    [emptied, "xargs -0 rmdir -- || true"],
  ] as const) {
    if (paths.length > 0)
      yield* mustSucceed(yield* box.run({ argv: ["/bin/sh", "-c", command], stdin: paths.join("\0") }))
  }
})
