import { foldersAbove } from "../files/Bundle.js"
import { patternMatcher, patternsOf } from "./glob.js"

/** A repository's files, arranged so that a glob is tried on few of them. */
export interface FileIndex {
  readonly matches: (glob: string) => boolean
  /** Whether this is one of the files, or a folder above one. */
  readonly has: (path: string) => boolean
}

const groupBy = (values: Iterable<string>, keysOf: (value: string) => ReadonlyArray<string>) => {
  const groups = new Map<string, Array<string>>()
  for (const value of values)
    for (const key of keysOf(value)) if (!groups.get(key)?.push(value)) groups.set(key, [value])
  return groups
}

const folderOf = (file: string) => file.slice(0, Math.max(0, file.lastIndexOf("/")))

export const indexFiles = (files: ReadonlyArray<string>): FileIndex => {
  const filesIn = groupBy(files, (file) => [folderOf(file)])
  const folders = new Set([...filesIn.keys()].flatMap((folder) => foldersAbove(`${folder}/`)))
  const foldersWith = groupBy(filesIn.keys(), (folder) => folder.toLowerCase().split("/"))
  let byName: Map<string, Array<string>> | undefined
  const filesNamed = () => (byName ??= groupBy(files, (file) => [file.slice(file.lastIndexOf("/") + 1).toLowerCase()]))

  /** The files whose path holds the pattern's rarest plain name or, when it has none, its longest plain text. */
  function* suspects(plain: string, runs: ReadonlyArray<string>): Generator<string> {
    const spread = (name: string) => foldersWith.get(name)?.length ?? 0
    const [rarest] = plain
      .split("/")
      .filter((name) => /^[^*?[\\]+$/.test(name))
      .toSorted((left, right) => spread(left) - spread(right))
    const [run = ""] = runs.toSorted((left, right) => right.length - left.length)
    const holders = (groups: Map<string, Array<string>>) =>
      rarest === undefined
        ? [...groups.keys()].filter((name) => name.includes(run)).flatMap((name) => groups.get(name) ?? [])
        : (groups.get(rarest) ?? [])
    for (const folder of holders(foldersWith)) yield* filesIn.get(folder) ?? []
    yield* holders(filesNamed())
  }

  const has = (path: string) => folders.has(path) || filesIn.get(folderOf(path))?.includes(path) === true
  const answers = new Map<string, boolean>()
  const search = (pattern: string): boolean => {
    // Most globs are a folder's plain path, and need no matcher.
    if (/^[\w./-]+$/.test(pattern) && has(pattern)) return true
    const matches = patternMatcher([pattern])
    const plain = pattern.toLowerCase().replace(/\\.|\[.*\]/gs, "*")
    const runs = plain.split(/[*?[\\/]/).filter(Boolean)
    for (const file of suspects(plain, runs)) {
      const lower = file.toLowerCase()
      if (runs.every((run) => lower.includes(run)) && matches(file)) return true
    }
    return false
  }
  return {
    matches: (glob) =>
      patternsOf([glob]).some((pattern) => {
        if (!answers.has(pattern)) answers.set(pattern, search(pattern))
        return answers.get(pattern)
      }),
    has,
  }
}
