import { posix } from "node:path"
import { type Change, codeLines, sourceOf } from "./Change.js"

/** Something that the fix makes up and the tests rely on, so that no agent can pass without being told it. */
export interface Need {
  readonly kind: "file" | "name" | "text"
  readonly value: string
  /** The source file that has it. */
  readonly path: string
}

const literal = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`((?:[^`\\\n]|\\.)*)`/g
const identifier = /[A-Za-z_$][\w$]*/g
const hole = /\$?\{[^{}]*\}|%[-\d.#+]*[a-z]|\\[nt]/
const definition =
  /^(?:export (?:default )?(?:async )?(?:function\*?|class|const|let|enum)|\s*(?:pub )?(?:async )?(?:function|class|def|fn|struct|func(?: \(.*?\))?)) +([\w$]+)|exports\.([\w$]+) *=/gm
const local =
  /\b(?:const|let|var|function|class|def|func|fn|for|as) +(?:mut )?([\w$]+)|^\s*(\w+) :?= |([\w$]+)(?=(?:, [\w$]+)*\)? =>)/gm

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match.slice(1).join(""))
const withoutProse = (code: string) => code.replace(/"""[^]*?"""/g, "").replace(/ (\/\/|#) .*/g, "")

export const namesIn = (text: string): ReadonlySet<string> => new Set(text.match(identifier))

/** Names in code, and in strings that are nothing but a name, such as a key or the target of a mock. */
const codeNames = (code: string) =>
  namesIn(withoutProse(code).replace(literal, (quoted) => (/^.[\w$.]+.$/.test(quoted) ? quoted : " ")))

/** Names in the lines that the fix adds. */
export const fixNames = (change: Change): ReadonlySet<string> => codeNames(codeLines(sourceOf(change), "+").join("\n"))

/** The base commit: the edited source files by path, and which of `fixNames` occur anywhere in its code. */
export interface Before {
  readonly files: ReadonlyMap<string, string>
  readonly names: ReadonlySet<string>
}

export const neededNames = (change: Change, before: Before): ReadonlyArray<Need> => {
  const tests = codeLines(change.tests, "+").join("\n")
  const used = codeNames(tests)
  const members = new Set(captures(tests, /\.([\w$]+)/g))
  const keys = new Set(captures(tests, /[{,(]\s*([\w$]+)(?::|=(?![=>]))/g))
  // A Python test's parameters are its own, unless it also passes them on by name.
  const parameters = captures(tests, /\bdef \w+\(([^)]*)\)/g).flatMap((list) => [...namesIn(list)])
  const own = new Set([...captures(tests, local), ...parameters.filter((name) => !keys.has(name))])
  const asserted = [...captures(tests, literal), ...captures(tests, /[(,] ?\/((?:[^/\\\n]|\\.){8,})\//g)].map((text) =>
    text.replace(/^\^|\$$|\\(?=\W)/g, ""),
  )
  const edited = [...before.files.values()].join("\n")
  const editedNames = namesIn(edited)

  const needs = sourceOf(change).flatMap((file): ReadonlyArray<Need> => {
    const added = withoutProse(codeLines([file], "+").join("\n"))
    const defined = new Set(captures(added, definition))
    const isNew = (name: string) =>
      !before.names.has(name) || (!editedNames.has(name) && (defined.has(name) || keys.has(name)))
    const names = [...codeNames(added)].filter(
      (name) => name.length > 1 && used.has(name) && (!own.has(name) || members.has(name)) && isNew(name),
    )
    const texts = captures(added, literal)
      .flatMap((text) => text.split(hole))
      .map((piece) => piece.replace(/\\(?=\W)/g, "").trim())
      .filter((piece) => /[A-Za-z]{3}/.test(piece) && !piece.startsWith(".") && !names.includes(piece))
      .flatMap((piece) => {
        if (asserted.some((text) => text === piece || (piece.includes(" ") && text.includes(piece)))) return [piece]
        return asserted.filter((text) => text.length >= 8 && text.includes(" ") && piece.includes(text))
      })
      .filter((text) => !edited.includes(text) && !before.names.has(text))
    const { name: stem, dir } = posix.parse(file.path)
    const module = /^(index|__init__|mod)$/.test(stem) ? posix.basename(dir) : stem
    const isImported = tests
      .split("\n")
      .some((line) => /\b(import|from|require|use)\b/.test(line) && line.includes(module))
    return [
      ...(file.change === "add" && isImported ? [{ kind: "file", value: file.path, path: file.path } as const] : []),
      ...names.map((value) => ({ kind: "name", value, path: file.path }) as const),
      ...texts.map((value) => ({ kind: "text", value, path: file.path }) as const),
    ]
  })
  return needs.filter((need, index) => needs.findIndex(({ value }) => value === need.value) === index)
}
