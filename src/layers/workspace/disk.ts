// A rollout touches a few dozen paths. Synchronous calls take microseconds each; thread hops would take milliseconds.
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Entry } from "../../domain/workspace/Change.js"
import { WorkspaceFailed } from "../../services/ports/Workspace.js"

export const storageFailed = (error: unknown): WorkspaceFailed =>
  error instanceof WorkspaceFailed
    ? error
    : new WorkspaceFailed({
        step: "storage",
        detail: error instanceof Error ? error.message : String(error),
        remedy: "Check that environment.sandbox_root is writable and its disk has room; `cortex clean` frees some.",
      })

export const onDisk = <A>(work: () => A): Effect.Effect<A, WorkspaceFailed> =>
  Effect.try({ try: work, catch: storageFailed })

/** What is at a path, without following a link there. */
export const inspect = (path: string): fs.Stats | undefined => fs.lstatSync(path, { throwIfNoEntry: false })

export const realPath = (path: string): string | undefined =>
  fs.existsSync(path) ? fs.realpathSync.native(path) : undefined

/** Commands can leave folders that even their owner may not enter, and overlays always do. */
export const unlock = (path: string, { mode }: fs.Stats, needed: number): void => {
  if ((mode & needed) !== needed) fs.chmodSync(path, mode | needed)
}

/** Removes whatever is at a path, and never follows a link. Names stay bytes, since they need not be text. */
export const removeTree = (path: string | Buffer): void => {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false })
  if (stats === undefined) return
  if (!stats.isDirectory()) return fs.unlinkSync(path)
  if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(path, 0o700)
  for (const name of fs.readdirSync(path, "buffer"))
    removeTree(Buffer.concat([Buffer.from(path), Buffer.from("/"), name]))
  fs.rmdirSync(path)
}

/** Visits parents first, with paths relative to `root`. A visit that gives false skips a folder's content. */
export const walk = (root: string, visit: (path: string, stats: fs.Stats) => boolean | void, folder = ""): void => {
  for (const name of fs.readdirSync(join(root, folder))) {
    const path = folder === "" ? name : `${folder}/${name}`
    const stats = inspect(join(root, path))
    if (stats === undefined) continue
    if (stats.isDirectory()) unlock(join(root, path), stats, 0o700)
    if (visit(path, stats) !== false && stats.isDirectory()) walk(root, visit, path)
  }
}

/** Writes below `root`, and replaces whatever is in the way, so that no link can lead the write elsewhere. */
export const place = (root: string, path: string, { kind, content }: Entry): void => {
  const parts = join(path).split("/")
  if (parts.includes("..")) throw new Error(`${path} lies outside the workspace`)
  let folder = root
  for (const part of parts.slice(0, -1)) {
    folder = join(folder, part)
    if (inspect(folder)?.isDirectory()) continue
    removeTree(folder)
    fs.mkdirSync(folder)
  }
  const target = join(root, path)
  removeTree(target)
  if (kind === "link") fs.symlinkSync(Buffer.from(content), target)
  else fs.writeFileSync(target, content, { mode: kind === "executable" ? 0o755 : 0o644 })
}

export const placeText = (root: string, path: string, text: string): void =>
  place(root, path, { kind: "file", content: Buffer.from(text) })

/** A regular file below `root` (a real path) that is reached without any link and is at most `limit` bytes long. */
export const readPlain = (root: string, path: string, limit: number): string | undefined => {
  const file = join(root, path)
  if (realPath(dirname(file)) !== dirname(file)) return undefined
  const stats = inspect(file)
  if (!stats?.isFile() || stats.size > limit) return undefined
  unlock(file, stats, 0o400)
  return fs.readFileSync(file, "utf8")
}
