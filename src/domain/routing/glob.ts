import ignore from "ignore"

/** Past this many alternatives, braces are left as they are. */
const MAX_ALTERNATIVES = 1000

/** Splits at the commas that lie outside braces. */
const splitAtCommas = (text: string): ReadonlyArray<string> => {
  const parts: Array<string> = []
  let [depth, start] = [0, 0]
  for (const { 0: mark, index } of text.matchAll(/[{},]/g)) {
    if (mark !== ",") depth += mark === "{" ? 1 : -1
    else if (depth === 0) {
      parts.push(text.slice(start, index))
      start = index + 1
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim())
}

/** The globs of a `paths` value, which is a list or one comma-separated string. */
export const writtenGlobs = (value: unknown): ReadonlyArray<string> =>
  [value].flat(4).flatMap((entry) => (typeof entry === "string" ? splitAtCommas(entry).filter(Boolean) : []))

/** Not quite the shell's expansion: there are no ranges, and `{a}` is `a`. */
const expandBraces = (glob: string): ReadonlyArray<string> => {
  const done = new Set<string>()
  const pending = new Set([glob])
  for (const next of pending) {
    const innermost = /\{[^{}]+\}/.exec(next)?.[0]
    if (innermost === undefined) done.add(next)
    else for (const choice of splitAtCommas(innermost.slice(1, -1))) pending.add(next.replace(innermost, () => choice))
    if (done.size > MAX_ALTERNATIVES || pending.size > 2 * MAX_ALTERNATIVES) return [glob]
  }
  return [...done]
}

/** The gitignore patterns that Claude Code makes of these globs. */
export const patternsOf = (globs: ReadonlyArray<string>): ReadonlyArray<string> =>
  globs
    .flatMap(expandBraces)
    .map((pattern) => pattern.replace(/\/\*\*$/, ""))
    .filter(Boolean)

/** Whether these globs confine an item at all. None, or only `**`, leave it always on. */
export const confines = (globs: ReadonlyArray<string>): boolean => patternsOf(globs).some((pattern) => pattern !== "**")

/** Claude Code's matcher is older than ours: its classes are plain lists of characters, and `a/**` plus a slash is `a`. */
const inOurDialect = (pattern: string): string =>
  pattern
    .replace(/(?<!\\)\[([!^[])/g, "[\\$1")
    .replace(/(?<!\\)\[\]/g, "\\[\\]")
    .replace(/^(!?)\/?(.+)\/\*\*\/$/, "$1/$2/")

const compiles = (pattern: string): boolean => {
  try {
    ignore().add(pattern).test("probe")
    return true
  } catch {
    return false
  }
}

/** Tests a repository-relative path. Case is ignored, and a pattern that cannot be compiled matches nothing. */
export const patternMatcher = (patterns: ReadonlyArray<string>): ((path: string) => boolean) => {
  const rules = ignore().add(
    patterns.map(inOurDialect).filter((pattern) => !/[[\\]/.test(pattern) || compiles(pattern)),
  )
  return (path) => ignore.isPathValid(path) && rules.ignores(path)
}

export const globMatcher = (globs: ReadonlyArray<string>) => patternMatcher(patternsOf(globs))

export const escapeGlob = (path: string): string => path.replace(/[*?[\]\\]|^[!#]/g, "\\$&")
