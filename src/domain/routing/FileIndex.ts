import { posix } from "node:path"
import { globMatcher, patternsOf } from "./glob.js"

/** A repository's files, arranged so that a glob is tried on few of them. */
export interface FileIndex {
  readonly matches: (glob: string) => boolean
  /** Whether this is one of the files, or a folder above one. */
  readonly has: (path: string) => boolean
}

const lazily = <A>(make: () => A): (() => A) => {
  let value: A | undefined
  return () => (value ??= make())
}

const fileUnder = (groups: Map<string, Array<string>>, key: string, value: string) => {
  const group = groups.get(key)
  if (group === undefined) groups.set(key, [value])
  else group.push(value)
}

export const indexFiles = (files: ReadonlyArray<string>): FileIndex => {
  const byName = lazily(() => {
    const groups = new Map<string, Array<string>>()
    for (const file of files) for (const name of file.toLowerCase().split("/")) fileUnder(groups, name, file)
    return groups
  })

  /** The files that hold the pattern's rarest plain name or, when it has none, its longest run of plain text. */
  function* suspects(pattern: string): Generator<string> {
    const plain = pattern.toLowerCase().replace(/\\.|\[.*\]/gs, "*")
    const [rarest] = plain
      .split("/")
      .filter((name) => /^[^*?[\\]+$/.test(name))
      .map((name) => byName().get(name) ?? [])
      .toSorted((left, right) => left.length - right.length)
    if (rarest !== undefined) return yield* rarest
    const [run = ""] = plain.split(/[*?[\\/]/).toSorted((left, right) => right.length - left.length)
    for (const [name, holders] of byName()) if (name.includes(run)) yield* holders
  }

  const search = (glob: string): boolean => {
    const matches = globMatcher([glob])
    for (const pattern of patternsOf([glob])) for (const file of suspects(pattern)) if (matches(file)) return true
    return false
  }
  const answers = new Map<string, boolean>()
  return {
    matches: (glob) => {
      if (!answers.has(glob)) answers.set(glob, search(glob))
      return answers.get(glob) === true
    },
    has: (path) =>
      byName()
        .get(posix.basename(path).toLowerCase())
        ?.some((file) => file === path || (file.startsWith(path) && file[path.length] === "/")) === true,
  }
}
