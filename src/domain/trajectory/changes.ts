import { posix } from "node:path"
import ignore from "ignore"
import { byBytes } from "../files/Bundle.js"
import type { TreeEntry, TreeLimits } from "../files/Tree.js"
import { compileGlobs } from "./glob.js"
import type { Manifest } from "./Manifest.js"

export const TREE_LIMITS: TreeLimits = { fileBytes: 2 ** 28, totalBytes: 2 ** 30, entries: 100_000, pathBytes: 2 ** 24 }

export const isGitData = ({ path }: TreeEntry): boolean => path === ".git" || path.endsWith("/.git")

/** The modes that git keeps, which are the same in every clone. */
export const withGitModes = (entries: ReadonlyArray<TreeEntry>): ReadonlyArray<TreeEntry> =>
  entries.map((entry) => (entry.kind === "file" ? { ...entry, mode: entry.mode & 0o100 ? 0o755 : 0o644 } : entry))

export const sameModes = (left: ReadonlyArray<TreeEntry>, right: ReadonlyArray<TreeEntry>): boolean =>
  left.every(({ mode }, at) => mode === right[at]?.mode)

/** Files by path, each with the SHA-256 of its content. */
export type Snapshot = ReadonlyMap<string, TreeEntry & { readonly digest: string }>

/** `ignoreFiles` maps the path of each `.gitignore` to its text. The nearest one with an opinion decides. */
const gitIgnores = (ignoreFiles: ReadonlyMap<string, string>) => {
  const nearestFirst = [...ignoreFiles]
    .map(([path, text]) => ({
      folder: path.slice(0, -".gitignore".length),
      rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text),
    }))
    .toSorted((left, right) => right.folder.length - left.folder.length)
  const ignores = (path: string): boolean => {
    const parent = posix.dirname(path)
    if (parent !== "." && ignores(`${parent}/`)) return true
    for (const { folder, rules } of nearestFirst) {
      if (!path.startsWith(folder) || path === folder) continue
      const { ignored, unignored } = rules.test(path.slice(folder.length))
      if (ignored || unignored) return ignored
    }
    return false
  }
  return ({ path, kind }: TreeEntry) => ignores(kind === "directory" ? `${path}/` : path)
}

/**
 * What a snapshot leaves out: git's own data, and new entries that the fixture ignores. Its rules are read before
 * the arm runs, so an arm cannot hide a file by editing them. The starting files and allowed paths always count.
 */
export const leftOutOfSnapshots = (
  manifest: Manifest,
  startingPaths: ReadonlySet<string>,
  ignoreFiles: ReadonlyMap<string, string>,
) => {
  const allowed = compileGlobs(manifest.allowed_changes)
  const ignored = gitIgnores(ignoreFiles)
  return (entry: TreeEntry): boolean => {
    if (isGitData(entry)) return true
    if (startingPaths.has(entry.path) || !ignored(entry)) return false
    return entry.kind === "directory"
      ? !allowed.mayMatchBelow(entry.path)
      : entry.kind !== "file" || !allowed.matches(entry.path)
  }
}

export const changesBetween = (manifest: Manifest, before: Snapshot, after: Snapshot) => {
  const differs = (path: string) =>
    before.get(path)?.digest !== after.get(path)?.digest || before.get(path)?.mode !== after.get(path)?.mode
  const allowed = compileGlobs(manifest.allowed_changes)
  const changedFiles = [...new Set([...before.keys(), ...after.keys()])].filter(differs).toSorted(byBytes)
  return {
    changedFiles,
    allowedFiles: changedFiles.filter((path) => allowed.matches(path)),
    wrongFiles: changedFiles.filter((path) => !allowed.matches(path)),
    protectedChanges: changedFiles.filter((path) => manifest.oracle.protected_paths.includes(path)),
  }
}
export type Changes = ReturnType<typeof changesBetween>
