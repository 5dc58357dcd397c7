import * as Predicate from "effect/Predicate"
import { isMap, isScalar, parseDocument } from "yaml"

/** Why a header is not what it looks like. Claude Code reports none of these. */
export type HeaderFault =
  /** Something precedes the opening `---`, so the header is read as body text. */
  | { readonly _tag: "Displaced"; readonly line: number }
  | { readonly _tag: "Unclosed"; readonly line: number }
  /** A `---` inside a line ends the header there. */
  | { readonly _tag: "CutShort"; readonly line: number }
  /** Not YAML, and beyond repair: every field is lost. */
  | { readonly _tag: "Unreadable"; readonly line: number; readonly reason: string }
  /** Not YAML, but read all the same once values are quoted and tabs replaced. */
  | { readonly _tag: "Repaired"; readonly line: number }
  | { readonly _tag: "Repeated"; readonly line: number; readonly key: string }

export interface Document {
  readonly fields: Readonly<Record<string, unknown>>
  /** The line of each top-level key, from 1. */
  readonly lines: ReadonlyMap<string, number>
  readonly faults: ReadonlyArray<HeaderFault>
  readonly body: string
  readonly bodyLine: number
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length

const readYaml = (source: string) => {
  const document = parseDocument(source, { uniqueKeys: false, prettyErrors: false, logLevel: "silent" })
  const [error] = document.errors
  if (error) return { line: lineAt(source, error.pos[0]), reason: error.message }
  try {
    const value: unknown = document.toJS()
    const keys = (isMap(document.contents) ? document.contents.items : []).flatMap(({ key }) =>
      isScalar(key) ? [{ key: String(key.value), line: lineAt(source, key.range?.[0] ?? 0) }] : [],
    )
    return { fields: Predicate.isRecord(value) ? value : {}, keys }
  } catch {
    // An unquoted glob reads as an alias, which fails only when it is resolved.
    return { line: lineAt(source, Math.max(0, source.search(/(?<=[\s[,])\*/))), reason: "a bare * starts an alias" }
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
    const late = /^(?:\s|<!--[^>]*-->)*(?=---[ \t]*\n[\w-]+:)/.exec(text.slice(0, 4096))?.[0]
    return late === undefined ? headless() : headless({ _tag: "Displaced", line: lineAt(text, late.length) })
  }
  const end = text.indexOf("---", opening.length)
  if (end === -1) return headless({ _tag: "Unclosed", line: 1 })

  // The newline of the opening line stays, so that lines count as in the file.
  const source = text.slice(opening.length - 1, end)
  const body = text.slice(end + 3).trimStart()
  const rest = { body, bodyLine: lineAt(text, text.length - body.length) }
  const faults: Array<HeaderFault> = source.endsWith("\n") ? [] : [{ _tag: "CutShort", line: lineAt(text, end) }]
  const strict = readYaml(source)
  const { fields, keys } = strict.fields ? strict : readYaml(repair(source))
  if (strict.fields === undefined)
    faults.push(fields ? { _tag: "Repaired", line: strict.line } : { _tag: "Unreadable", ...strict })
  const lines = new Map<string, number>()
  for (const { key, line } of keys ?? []) {
    if (lines.has(key)) faults.push({ _tag: "Repeated", key, line })
    lines.set(key, line)
  }
  return { fields: fields ?? {}, lines, faults, ...rest }
}
