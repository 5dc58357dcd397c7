import { addTo, groupedBy } from "../groups.js"
import { patternMatcher, patternsOf } from "./glob.js"

/** A repository's files, arranged so that a glob is tried on few of them. */
export interface FileIndex {
  readonly matches: (glob: string) => boolean
  /** Whether this is one of the files, or a folder above one. */
  readonly has: (path: string) => boolean
}

const remembering = <A>(answer: (text: string) => A) => {
  const answers = new Map<string, A>()
  return (text: string): A => {
    const known = answers.get(text) ?? answer(text)
    answers.set(text, known)
    return known
  }
}

/** Plain folders, from the root or after `**`, and a rest. */
const BELOW_FOLDERS = /^(\*\*\/)?((?:[\w.-]+\/)+)([^/].*[^/])$/

const folderOf = (file: string) => file.slice(0, Math.max(0, file.lastIndexOf("/")))

export const indexFiles = (files: ReadonlyArray<string>): FileIndex => {
  const filesIn = groupedBy(files, folderOf)
  const folders = new Set<string>()
  const foldersWith = new Map<string, Array<string>>()
  for (const folder of filesIn.keys()) {
    for (let above = folder; !folders.has(above); above = folderOf(above) || above) folders.add(above)
    for (const name of folder.toLowerCase().split("/")) addTo(foldersWith, name, folder)
  }
  let lowered: ReadonlyArray<string> | undefined
  let byName: ReadonlyMap<string, ReadonlyArray<string>> | undefined
  const filesNamed = () => (byName ??= groupedBy(files, (file) => file.slice(file.lastIndexOf("/") + 1).toLowerCase()))

  /** The files whose path holds the pattern's rarest plain name or, when it has none, its longest plain text. */
  function* suspects(plain: string, runs: ReadonlyArray<string>): Generator<ReadonlyArray<string>> {
    const spread = (name: string) => foldersWith.get(name)?.length ?? 0
    const [rarest] = plain
      .split("/")
      .filter((name) => /^[^*?[\\]+$/.test(name))
      .toSorted((left, right) => spread(left) - spread(right))
    if (rarest === undefined) {
      const [run = ""] = runs.toSorted((left, right) => right.length - left.length)
      lowered ??= files.map((file) => file.toLowerCase())
      return yield files.filter((_, at) => lowered?.[at]?.includes(run))
    }
    for (const folder of foldersWith.get(rarest) ?? []) yield filesIn.get(folder) ?? []
    yield filesNamed().get(rarest) ?? []
  }

  const has = (path: string) => folders.has(path) || filesIn.get(folderOf(path))?.includes(path) === true
  const matcherOf = remembering((pattern) => patternMatcher([pattern]))
  /** Compiling a matcher is slow, and globs mostly differ in their folders alone. A no from this proves nothing. */
  const plainlyMatches = (pattern: string, file: string) => {
    const [, anywhere, above, rest] = BELOW_FOLDERS.exec(pattern) ?? []
    const start = above === undefined ? -1 : `/${file}`.indexOf(`/${above}`)
    return (anywhere ? start >= 0 : start === 0) && matcherOf(`/${rest}`)(file.slice(start + (above?.length ?? 0)))
  }
  const search = (pattern: string): boolean => {
    // Most globs are a folder's plain path, and need no matcher.
    if (/^[\w./-]+$/.test(pattern) && has(pattern)) return true
    const plain = pattern.toLowerCase().replace(/\\.|\[.*\]/gs, "*")
    const runs = plain.split(/[*?[\\/]/).filter(Boolean)
    const matches = (file: string) => {
      const lower = file.toLowerCase()
      return runs.every((run) => lower.includes(run)) && (plainlyMatches(pattern, file) || matcherOf(pattern)(file))
    }
    for (const group of suspects(plain, runs)) if (group.some(matches)) return true
    return false
  }
  const matchesPattern = remembering(search)
  return { matches: remembering((glob) => patternsOf([glob]).some(matchesPattern)), has }
}
