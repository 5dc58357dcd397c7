// Reads an agent's changes from the files alone. Git never runs on them: the agent could write its configuration.
import * as fs from "node:fs"
import { join } from "node:path"
import ignore, { type Ignore } from "ignore"
import type { Change, Entry } from "../../domain/workspace/Change.js"
import { WorkspaceFailed } from "../../services/ports/Workspace.js"
import { inspect, unlock } from "./disk.js"

const MAX_FILES = 20_000
const MAX_BYTES = 128 * 2 ** 20

export interface Capture {
  readonly written: string
  /** False when `written` is a whole copy. */
  readonly overlay: boolean
  /** The layers that hold the starting tree, highest first. */
  readonly tracked: ReadonlyArray<string>
  /** Patterns for what is installed or ignored everywhere. */
  readonly exclude: string
  readonly wanted: ReadonlyArray<string>
}

interface Rules {
  readonly prefix: string
  readonly patterns: Ignore
}

const rulesOf = (prefix: string, text: string): Rules => ({
  prefix,
  patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text),
})

/** The deepest file that has an opinion decides. */
const isIgnored = (path: string, rules: ReadonlyArray<Rules>): boolean =>
  rules
    .map(({ prefix, patterns }) => patterns.test(path.slice(prefix.length)))
    .findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false

/** An overlay marks a folder that was removed and made again, and shows nothing of the old one through it. */
const isOpaque = async (folder: string): Promise<boolean> => {
  const { getAttr } = await import("fs-native-extensions")
  const fd = fs.openSync(folder, "r")
  try {
    return (await getAttr(fd, "user.overlay.opaque"))?.toString() === "y"
  } finally {
    fs.closeSync(fd)
  }
}

const tooLarge = () =>
  new WorkspaceFailed({
    step: "capture",
    detail: `the changes hold more than ${MAX_FILES} files or ${MAX_BYTES / 2 ** 20} MiB.`,
    remedy: "Add build output to .gitignore.",
  })

const isStorable = (stats: fs.Stats | undefined): stats is fs.Stats =>
  stats !== undefined && (stats.isFile() || stats.isSymbolicLink())

const readEntry = (path: string, stats: fs.Stats): Entry => {
  if (stats.isSymbolicLink()) return { kind: "link", content: fs.readlinkSync(path, "buffer") }
  unlock(path, stats, 0o400)
  return { kind: stats.mode & 0o100 ? "executable" : "file", content: fs.readFileSync(path) }
}

export const captureChanges = async ({ written, overlay, tracked, exclude, wanted }: Capture) => {
  const changes: Array<Change> = []
  let bytes = 0

  const compare = (path: string, layer: string | undefined, old: fs.Stats | undefined, now: fs.Stats | undefined) => {
    if (isStorable(now) && now.size > MAX_BYTES && now.size !== old?.size) throw tooLarge()
    const before = layer !== undefined && isStorable(old) ? readEntry(join(layer, path), old) : null
    const after = isStorable(now) ? readEntry(join(written, path), now) : null
    if (before?.kind === after?.kind && (!before || !after || Buffer.compare(before.content, after.content) === 0))
      return
    bytes += after?.content.length ?? 0
    if (changes.push({ path, before, after }) > MAX_FILES || bytes > MAX_BYTES) throw tooLarge()
  }

  interface Folder {
    /** Empty, or ending in a slash. */
    readonly prefix: string
    /** The tracked layers in which it is a folder. */
    readonly layers: ReadonlyArray<string>
    readonly present: boolean
    /** Whether a file that is not in `written` is gone. */
    readonly whole: boolean
    readonly ignored: boolean
    readonly rules: ReadonlyArray<Rules>
  }

  const visit = async ({ prefix, layers, present, whole, ...outer }: Folder): Promise<void> => {
    const sources = [...(present ? [written] : []), ...(whole ? layers : [])]
    const names = [...new Set(sources.flatMap((source) => fs.readdirSync(join(source, prefix))))].toSorted()
    // What counts as ignored is the starting tree's word, not the agent's.
    const own = layers.map((layer) => join(layer, prefix, ".gitignore")).find((file) => inspect(file)?.isFile())
    const rules = own === undefined ? outer.rules : [...outer.rules, rulesOf(prefix, fs.readFileSync(own, "utf8"))]

    for (const name of names) {
      if (/^\.(git|evolve)$/i.test(name)) continue
      const path = prefix + name
      const now = present ? inspect(join(written, path)) : undefined
      const layer = layers.find((candidate) => inspect(join(candidate, path)))
      const old = layer === undefined ? undefined : inspect(join(layer, path))
      const isFolder = now?.isDirectory() === true
      if (now?.isDirectory()) unlock(join(written, path), now, 0o700)
      const ignored =
        outer.ignored ||
        (isFolder && inspect(join(written, path, "pyvenv.cfg")) !== undefined) ||
        ((isFolder || old === undefined) && isIgnored(isFolder ? `${path}/` : path, rules))
      if (ignored && old === undefined && !wanted.some((file) => `${file}/`.startsWith(`${path}/`))) continue

      compare(path, layer, old, now)
      if (!isFolder && !old?.isDirectory()) continue
      const inner = layers.filter((candidate) => inspect(join(candidate, path))?.isDirectory())
      const replaced = whole || !isFolder || (inner.length > 0 && (await isOpaque(join(written, path))))
      await visit({ prefix: `${path}/`, layers: inner, present: isFolder, whole: replaced, ignored, rules })
    }
  }

  const root = inspect(written)
  if (root?.isDirectory()) unlock(written, root, 0o700)
  const present = root?.isDirectory() === true
  await visit({ prefix: "", layers: tracked, present, whole: !overlay, ignored: false, rules: [rulesOf("", exclude)] })
  return changes
}
