import { stripVTControlCharacters } from "node:util"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Step } from "../agent/AgentReport.js"
import { abridge } from "../grading/evidence.js"
import { CHECK_FAILED, type Rollout } from "./Rollout.js"

export interface ShownStep {
  /** Null for a message. */
  readonly tool: string | null
  /** The message, or the tool's input. */
  readonly text: string
  readonly output: string
  readonly failed: boolean
}

/** What one rollout left behind. A part is empty when it was not kept. */
export interface Details {
  readonly steps: ReadonlyArray<ShownStep>
  readonly diff: string
  readonly check: string
}

/** The evidence files that details come from. The last two are the emulator's. */
export const detailFiles = ["steps.json", "changes.diff", "check.txt", "trace.json", "oracle-results.json"] as const
export type DetailFiles = Partial<Record<(typeof detailFiles)[number], string>>

const decodeSteps = Schema.decodeUnknownOption(Schema.parseJson(Schema.Array(Step)))
const decodeTrace = Schema.decodeUnknownOption(
  Schema.parseJson(
    Schema.Array(
      Schema.Struct({ type: Schema.String, action: Schema.Unknown, result: Schema.Unknown, failed: Schema.Boolean }),
    ),
  ),
)

const said = (text: string): ShownStep => ({ tool: null, text, output: "", failed: false })
const plain = (text: string) => (text.includes("\u001b") ? stripVTControlCharacters(text) : text)

/** A tool's arguments one to a line, since JSON would hide the line breaks of a command or an edit. */
const inputText = (input: unknown): string => {
  const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value ?? null))
  if (typeof input !== "object" || input === null || Array.isArray(input)) return text(input)
  const [first, ...rest] = Object.entries(input)
  if (first === undefined) return ""
  return [
    typeof first[1] === "string" ? first[1] : `${first[0]}: ${text(first[1])}`,
    ...rest.map(([name, value]) => `${name}: ${text(value)}`),
  ].join("\n")
}

const stepsOf = (files: DetailFiles): ReadonlyArray<ShownStep> => {
  const trace = Option.getOrElse(decodeTrace(files["trace.json"]), () => [])
  if (files["steps.json"] === undefined)
    return trace.map(({ action, failed, result, type }) => ({
      tool: type,
      text: inputText(action),
      output: JSON.stringify(result ?? null),
      failed,
    }))
  return Option.match(decodeSteps(files["steps.json"]), {
    onNone: () => [said("[steps.json is damaged]")],
    onSome: (steps) =>
      steps.map((step) =>
        step._tag === "Message"
          ? said(step.text)
          : { tool: step.name, text: inputText(step.input), output: plain(step.output), failed: step.failed },
      ),
  })
}

export const detailsOf = (files: DetailFiles): Details => ({
  steps: stepsOf(files),
  diff: files["changes.diff"] ?? "",
  check: plain(files["check.txt"] ?? files["oracle-results.json"] ?? ""),
})

const SHORTEST_STEP = 200

/** Cuts details down to about `chars` characters. The start and the end of each part stay. */
export const abridgeDetails = ({ check, diff, steps }: Details, chars: number): Details => {
  const most = 2 * Math.floor(chars / 4 / SHORTEST_STEP)
  const kept =
    steps.length <= most
      ? steps
      : [
          ...steps.slice(0, most / 2),
          said(`[${steps.length - most} steps left out]`),
          ...steps.slice(steps.length - most / 2),
        ]
  const each = Math.floor(chars / 4 / kept.length)
  return {
    steps: kept.map((step) => ({ ...step, text: abridge(step.text, each), output: abridge(step.output, each) })),
    diff: abridge(diff, Math.floor(chars / 4)),
    check: abridge(check, Math.floor(chars / 4)),
  }
}

/** From the most telling kind of line to the least. */
const clues = [
  // Where tests.json decides, any other error may come from a test that nobody expects to pass.
  /^\d+ of \d+ expected tests? did not pass; /,
  /(Error|Exception)( \[\w+\])?:|^E {2,}\S|panicked at/,
  /^\s*(not ok|FAIL(ED)?\b|--- FAIL|[✖✗×●])/,
  /\b(expected|fail(ed|ure)?|error)\b/i,
]
const LONGEST_CLUE = 200

/** The line of a check's output that most likely says what went wrong; else its last. */
export const clueIn = (check: string): string | undefined => {
  const lines = check
    .split("\n")
    .map((line) => line.trim().slice(0, LONGEST_CLUE))
    .filter((line) => /\w/.test(line))
  return clues.map((clue) => lines.find((line) => clue.test(line))).find(Boolean) ?? lines.at(-1)
}

/** Why a rollout ended as it did, as far as its row and its evidence say. */
export const explain = (rollout: Rollout, details: Details | undefined): string => {
  if (rollout.outcome === "pass" || details === undefined || details.check.startsWith("[")) return rollout.why
  const idle = rollout.why.endsWith(CHECK_FAILED) && details.diff === "" && details.steps.length > 0
  const clue = clueIn(details.check) ?? ""
  const isNews = !rollout.why.includes(clue.replace(/^FAIL /, ""))
  return [rollout.why, idle && "The agent changed no file.", isNews && clue].filter(Boolean).join(" ")
}
