// Manifest globs are narrower than any library's: no braces, no negation, and `**` is just `*`.

const member = String.raw`(?:\\.|[^\\\]-])`
const token = new RegExp(String.raw`\*+|\[\^?(?<!\[(?=\^))(?:${member}(?:-${member})?)+\]|\\.|[^[\\]`, "gsuy")
const range = new RegExp(`(${member})(?:-(${member}))?`, "gsu")

const codePoint = (member: string) => member.replace(/^\\(?=.)/su, "").codePointAt(0) ?? 0
const literal = (member: string) => `\\u{${codePoint(member).toString(16)}}`

const translate = (part: string): string => {
  if (part.startsWith("*")) return ".*"
  if (part === "?") return "."
  if (!part.startsWith("[")) return literal(part)
  const negated = part.startsWith("[^")
  const ranges = [...part.slice(negated ? 2 : 1, -1).matchAll(range)].map(([, low = "", high = low]) =>
    codePoint(low) <= codePoint(high) ? `${literal(low)}-${literal(high)}` : "",
  )
  return `[${negated ? "^" : ""}${ranges.join("")}]`
}

const tokensOf = (segment: string): ReadonlyArray<string> => segment.match(token) ?? []

export const isGlob = (glob: string): boolean =>
  glob.split("/").every((segment) => tokensOf(segment).join("") === segment)

/** Matchers for well-formed globs. */
export const compileGlobs = (globs: ReadonlyArray<string>) => {
  const compiled = globs.map((glob) =>
    glob.split("/").map((segment) => new RegExp(`^${tokensOf(segment).map(translate).join("")}$`, "su")),
  )
  const some = (path: string, deepEnough: (segments: number, names: number) => boolean) => {
    const names = path.split("/")
    return compiled.some(
      (segments) => deepEnough(segments.length, names.length) && names.every((name, at) => segments[at]?.test(name)),
    )
  }
  return {
    matches: (path: string) => some(path, (segments, names) => segments === names),
    mayMatchBelow: (folder: string) => some(folder, (segments, names) => segments > names),
  }
}
