import * as Either from "effect/Either"
import { count } from "../wording.js"
import { type Change, codeLines } from "./Change.js"
import { type Before, namesIn, type Need, neededNames } from "./neededNames.js"
import { revealsFix } from "./revealsFix.js"
import { type Skip, skip } from "./Skip.js"

const MAX_NEEDS = 8
const MAX_CASES = 8
const MAX_REQUEST_CHARS = 1500

const noise =
  /^(merge (pull request|branch|commit|remote-tracking|tag)\b.*|[a-z-]+-(by|id|on|to):.*|#.*|\(cherry picked.*|(close[sd]?|fix(e[sd])?|resolve[sd]?|refs?|see):? *\S*#\d+\.?|.*generated with .*|[-=*_ ]+)$/gim
/** Where a message stops describing the problem and starts describing the patch, as commit messages do by orders. */
const solution = new RegExp(
  String.raw`^[\s*-]*(${[
    String.raw`(the |this )?(fix|solution|patch)( is|:| by| \w+s\b)|fix(ed)? (this|it|by)\b|changes:|implementation|instead\b|root cause`,
    String.raw`(so |we |now |simply |just )*(accept|add|call|change|check|collect|compute|convert|drop|extract|guard|introduce|keep|move|pass|refactor|remove|rename|replace|rewrite|skip|store|switch|track|update|use|wrap)(s|e?d)? `,
  ].join("|")})`,
  "i",
)

/** A message without trailers, links to the fix and code blocks, as paragraphs of sentences. */
const sentencesOf = (message: string): ReadonlyArray<ReadonlyArray<string>> =>
  message
    .replaceAll("\r\n", "\n")
    .replace(/^(```|~~~)[^]*?(^\1|$(?![^]))|^diff --git[^]*/gm, "")
    .replace(noise, "")
    .replace(/ *\((\w+ )?#\d+\)|https?:\/\/\S+\/(pull|commit|compare|merge_requests|issues)\/\S+/g, "")
    .split(/\n\s*\n/)
    .filter((paragraph) => paragraph.trim() !== "")
    .map((paragraph) => paragraph.replace(/^\* /, "").split(/(?<=[a-z\d)`][.!?]\s)(?=[A-Z])|(?=\n\s*[-*] )/))

/** The subject, and the body as far as it describes the problem. No sentence that gives the fix away stays. */
const requestIn = (message: string, reveals: (text: string) => boolean): ReadonlyArray<string> => {
  const paragraphs: Array<string> = []
  for (const [place, sentences] of sentencesOf(message).entries()) {
    const end = sentences.findIndex((sentence, index) => place + index > 0 && solution.test(sentence))
    const problem = end === -1 ? sentences : sentences.slice(0, end)
    paragraphs.push(
      problem
        .filter((sentence) => !reveals(sentence))
        .join("")
        .trim(),
    )
    if (end !== -1) break
  }
  return paragraphs
}

/** A test's title without its file, which is hidden. */
const titleOf = (id: string): string =>
  id.replace(/^([^>]*?\.(\w+ > |py::)|\S*\/\S* > )/, "").replace(/^\w+(\.\w+)*\.(?=\w+\.\w+$)/, "")

const describeNeed = ({ kind, value, path }: Need): string =>
  ({
    file: `the new file ${path}`,
    name: `the name \`${value}\`, in ${path}`,
    text: `the exact text ${JSON.stringify(value)}`,
  })[kind]

const list = (heading: string, items: ReadonlyArray<string>) =>
  items.length === 0 ? [] : [[heading, ...items.map((item) => `- ${item}`)].join("\n")]

export interface PromptSources {
  /** Commit messages, or an agent's description. */
  readonly messages: ReadonlyArray<string>
  readonly change: Change
  readonly before: Before
  /** The tests that the fix turns to passing. */
  readonly failing: ReadonlyArray<string>
}

/** Whether a prompt could list all that the tests need. */
export const needsFault = (change: Change, before: Before): Skip | undefined => {
  const needs = neededNames(change, before)
  return needs.length > MAX_NEEDS ? skip("needs_names", count(needs.length, "name")) : undefined
}

/** The request, the cases that must come to work, and the names that the tests need. Never the fix. */
export const writePrompt = ({ messages, change, before, failing }: PromptSources) => {
  const needs = neededNames(change, before)
  const reveals = revealsFix(change, before, needs)
  const paragraphs = [...new Set(messages.flatMap((message) => requestIn(message, reveals)))]
  const request = paragraphs
    .filter(Boolean)
    .filter((_, index, all) => index === 0 || all.slice(0, index + 1).join("").length <= MAX_REQUEST_CHARS)

  // When a test file cannot load before the fix, its old tests fail too. The new ones say what is wanted.
  const written = codeLines(change.tests, "+").join("\n")
  const titles = [...new Set(failing.map(titleOf))].filter(
    (title) => !title.startsWith("TestCortex") && !reveals(title),
  )
  const fresh = titles.filter((title) =>
    written.includes(
      title
        .split(/ > |::|\.(?=\w+$)/)
        .at(-1)
        ?.replace(/\[.*/, "") ?? "",
    ),
  )
  const cases = (fresh.length > 0 ? fresh : titles).slice(0, MAX_CASES).map((title) => title.slice(0, 200))

  const said = [...request, ...cases].join("\n")
  const unsaid = needs.filter(({ kind, value }) => !(kind === "name" ? namesIn(said).has(value) : said.includes(value)))
  if ((said.match(/\p{L}/gu) ?? []).length < 12) return Either.left(skip("no_prompt", "--describe can write one"))
  const title = request[0]?.split("\n")[0] ?? cases[0] ?? ""
  const prompt = [
    "Make this change to the code, without breaking what works now.",
    ...request,
    ...list("It will be tested on cases with these titles:", cases),
    ...list("The tests rely on:", unsaid.map(describeNeed)),
  ].join("\n\n")
  return Either.right({ title: title.slice(0, 120), prompt })
}

/** What `--describe` asks of the agent. */
export const describeRequest = (messages: ReadonlyArray<string>, { fix, tests }: Change): string => {
  const shown = (files: Change["fix"]) =>
    files
      .map((file) => (file.binary ? "" : new TextDecoder().decode(file.content)))
      .join("")
      .slice(0, 20_000)
  return [
    "Below is a commit. Write the issue that a user could have filed before it, in at most 150 words of plain text.",
    "Start with a one-line title. Say what happens and what should happen, with an example, precisely enough that a developer who cannot see the tests would pass them.",
    "Give every new public name and exact message that the tests need. Do not quote the patch, and do not say how or where to fix it. Reply with the issue alone.",
    `<message>\n${messages.join("\n").slice(0, 5000)}\n</message>`,
    `<tests>\n${shown(tests)}\n</tests>`,
    `<patch>\n${shown(fix)}\n</patch>`,
  ].join("\n\n")
}
