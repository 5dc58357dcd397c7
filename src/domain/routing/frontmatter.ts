import * as Predicate from "effect/Predicate"
import { CORE_SCHEMA, defineScalarTag, loadAll, type YAMLException } from "js-yaml"

/** Why a header is not what it looks like. Claude Code reports none of these. */
export type HeaderFault =
  /** Something precedes the opening `---`, so the header is read as body text. */
  | { readonly _tag: "Displaced"; readonly line: number }
  /** Saved as UTF-16, or with lone carriage returns. */
  | { readonly _tag: "Garbled"; readonly line: number }
  | { readonly _tag: "Unclosed"; readonly line: number }
  /** A `---` inside a line ends the header there. */
  | { readonly _tag: "CutShort"; readonly line: number }
  /** Not YAML, and beyond repair: every field is lost. */
  | { readonly _tag: "Unreadable"; readonly line: number; readonly reason: string }
  /** Not YAML, but read all the same once values are quoted and tabs replaced. */
  | { readonly _tag: "Repaired"; readonly line: number }
  /** An unquoted `!glob` in a list is a YAML tag, and vanishes. */
  | { readonly _tag: "Tagged"; readonly line: number }
  | { readonly _tag: "Repeated"; readonly line: number; readonly key: string }

export interface Document {
  readonly fields: Readonly<Record<string, unknown>>
  /** The line of each top-level key, from 1. */
  readonly lines: ReadonlyMap<string, number>
  readonly faults: ReadonlyArray<HeaderFault>
  readonly body: string
  readonly bodyLine: number
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length

/** Claude Code drops a tag that it does not know, and an unquoted `!glob` is one. */
const schema = CORE_SCHEMA.withTags(
  defineScalarTag("!", { matchByTagPrefix: true, resolve: (text) => text, identify: () => false }),
)

const readYaml = (source: string) => {
  try {
    // With `json`, the last of two equal keys wins.
    const [value] = loadAll(source, { schema, json: true, maxAliases: 10 })
    return { fields: Predicate.isRecord(value) ? value : {} }
  } catch (error) {
    const { mark, reason = "it nests too deeply" } = error as Partial<YAMLException>
    return { line: (mark?.line ?? 0) + 1, reason }
  }
}

const needsQuotes = (value: string): boolean =>
  /[{}[\]*&#!|>%@`]|: /.test(value) &&
  !/^(["']).*\1$/.test(value) &&
  !(/^["'[]/.test(value) && readYaml(value).fields !== undefined)

/** Claude Code's second attempt: top-level values that hold YAML's special characters become strings. */
const repair = (source: string): string =>
  source
    .replace(/^([A-Za-z_-]+):[ \t]+(\S.*)$/gm, (line, key: string, value: string) =>
      needsQuotes(value) ? `${key}: ${JSON.stringify(value)}` : line,
    )
    .replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length))

/** Splits a skill or rule into header and body the way Claude Code does, however it is malformed. */
export const readDocument = (raw: string): Document => {
  const text = raw.replaceAll("\r\n", "\n")
  const headless = (...faults: ReadonlyArray<HeaderFault>): Document => ({
    fields: {},
    lines: new Map(),
    faults,
    body: text,
    bodyLine: 1,
  })
  const opening = /^---[ \t]*\n/.exec(text)?.[0]
  if (opening === undefined) {
    if (text.startsWith("---\r") || text.slice(0, 8).includes("\0")) return headless({ _tag: "Garbled", line: 1 })
    const late = /^(?:\s|<!--[^>]*-->)*(?=---[ \t]*\n[\w-]+:)/.exec(text.slice(0, 4096))?.[0]
    return late === undefined ? headless() : headless({ _tag: "Displaced", line: lineAt(text, late.length) })
  }
  const end = text.indexOf("---", opening.length)
  if (end === -1) return headless({ _tag: "Unclosed", line: 1 })

  // The newline of the opening line stays, so that lines count as in the file.
  const source = text.slice(opening.length - 1, end).replace(/[^\P{Cc}\t\r\n]/gu, " ")
  const body = text.slice(end + 3).trimStart()
  const rest = { body, bodyLine: lineAt(text, text.length - body.length) }
  const faults: Array<HeaderFault> = source.endsWith("\n") ? [] : [{ _tag: "CutShort", line: lineAt(text, end) }]
  const strict = readYaml(source)
  const { fields } = strict.fields ? strict : readYaml(repair(source))
  if (strict.fields === undefined)
    faults.push(fields ? { _tag: "Repaired", line: strict.line } : { _tag: "Unreadable", ...strict })
  const lines = new Map<string, number>()
  for (const [index, text] of source.split("\n").entries()) {
    const [key, line] = [/^["']?([\w-]+)["']?[ \t]*:/.exec(text)?.[1], index + 1]
    if (fields !== undefined && /^\s*- +!\S*[*/.]\S*\s*$/.test(text)) faults.push({ _tag: "Tagged", line })
    if (key === undefined || fields === undefined || !Object.hasOwn(fields, key)) continue
    if (lines.has(key)) faults.push({ _tag: "Repeated", key, line })
    lines.set(key, line)
  }
  return { fields: fields ?? {}, lines, faults, ...rest }
}
