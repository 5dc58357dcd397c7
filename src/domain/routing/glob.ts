import ignore from "ignore"

/** Past this many alternatives, braces are left as they are. */
const MAX_ALTERNATIVES = 1000

const splitAtCommas = (text: string): ReadonlyArray<string> => {
  const parts = [""]
  let depth = 0
  for (const character of text) {
    if (character === "{") depth += 1
    if (character === "}") depth -= 1
    if (character === "," && depth === 0) parts.push("")
    else parts[parts.length - 1] += character
  }
  return parts.map((part) => part.trim()).filter(Boolean)
}

/** The globs of a `paths` value, which is a list or one comma-separated string. */
export const writtenGlobs = (value: unknown): ReadonlyArray<string> => {
  if (typeof value === "string") return splitAtCommas(value)
  return Array.isArray(value) ? value.flatMap(writtenGlobs) : []
}

/** Not the shell's expansion: there are no ranges, `{a}` is `a`, and the first `}` closes the group. */
const expandBraces = (glob: string): ReadonlyArray<string> => {
  const done: Array<string> = []
  const pending = [glob]
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const [, before, group, after] = /^([^{]*)\{([^}]+)\}(.*)$/s.exec(next) ?? []
    if (group === undefined) done.push(next)
    else for (const choice of group.split(",").toReversed()) pending.push(`${before}${choice.trim()}${after}`)
    if (done.length + pending.length > MAX_ALTERNATIVES) return [glob]
  }
  return done
}

/** The gitignore patterns that Claude Code makes of these globs. */
export const patternsOf = (globs: ReadonlyArray<string>): ReadonlyArray<string> =>
  globs
    .flatMap(expandBraces)
    .map((pattern) => pattern.replace(/\/\*\*$/, ""))
    .filter(Boolean)

/** Whether these globs confine an item at all. None, or only `**`, leave it always on. */
export const confines = (globs: ReadonlyArray<string>): boolean => patternsOf(globs).some((pattern) => pattern !== "**")

const compiles = (pattern: string): boolean => {
  try {
    ignore().add(pattern).test("probe")
    return true
  } catch {
    return false
  }
}

/** Tests a repository-relative path. Case is ignored, and a pattern that cannot be compiled matches nothing. */
export const globMatcher = (globs: ReadonlyArray<string>): ((path: string) => boolean) => {
  const rules = ignore().add(patternsOf(globs).filter((pattern) => !/[[\\]/.test(pattern) || compiles(pattern)))
  return (path) => ignore.isPathValid(path) && rules.ignores(path)
}
