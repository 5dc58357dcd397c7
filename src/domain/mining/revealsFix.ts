import { type Change, codeLines, sourceOf } from "./Change.js"
import { type Before, fixNames, namesIn, type Need } from "./neededNames.js"

const WINDOW = 5
const operator = /^[=<>+\-*/%&|!?[(^]$/

const tokensOf = (text: string): ReadonlyArray<string> => text.match(/[\w$]+|[^\s\w$`;]/g) ?? []
const spelled = (text: string) => ` ${tokensOf(text).join(" ")} `

/** Runs of tokens that are long enough, and enough unlike prose, to be a quotation. */
const fragmentsOf = (line: string): ReadonlyArray<string> => {
  const tokens = tokensOf(line)
  return Array.from({ length: Math.max(1, tokens.length - WINDOW + 1) }, (_, start) =>
    tokens.slice(start, start + WINDOW),
  )
    .filter(
      (run) => run.length >= 3 && run.some((token) => operator.test(token)) && run.some((token) => /\w/.test(token)),
    )
    .map((run) => ` ${run.join(" ")} `)
}

/** Tells whether a text quotes the fix's code, or names something of the fix's that the tests do not need. */
export const revealsFix = (change: Change, before: Before, needs: ReadonlyArray<Need>): ((text: string) => boolean) => {
  const added = codeLines(sourceOf(change), "+")
  const fix = spelled(added.join("\n"))
  // What the old code or the tests also say describes the problem, not its solution.
  const given = spelled([...codeLines(sourceOf(change), "-"), ...codeLines(change.tests, "+")].join("\n"))
  const fragments = [...new Set(added.flatMap(fragmentsOf))].filter((fragment) => !given.includes(fragment))
  const internal = [...fixNames(change)].filter(
    (name) => /[a-z][A-Z]|\w_\w/.test(name) && !before.names.has(name) && !needs.some(({ value }) => value === name),
  )
  return (text) => {
    const [words, names] = [spelled(text), namesIn(text)]
    const quotations = (text.match(/`[^`]+`/g) ?? []).filter((span) => fragmentsOf(span).length > 0).map(spelled)
    return (
      fragments.some((fragment) => words.includes(fragment)) ||
      quotations.some((span) => fix.includes(span) && !given.includes(span) && !/^ [\w$. ]+ \( \) $/.test(span)) ||
      internal.some((name) => names.has(name))
    )
  }
}
