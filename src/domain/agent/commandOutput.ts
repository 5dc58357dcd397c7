import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { describeProblems } from "../files/decode.js"
import { parseRecord } from "../files/jsonLines.js"
import { type AgentReport, Ending, Step } from "./AgentReport.js"
import { bareReport, lastMessage, loadingOf, messageStep, type Run } from "./Run.js"

const optional = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })
const Names = optional(Schema.Array(Schema.String))
const Amount = optional(Schema.Finite.pipe(Schema.nonNegative()))

/** What a command agent may print as its last line. */
const LastLine = Schema.Struct({
  skills: Names,
  rules: Names,
  visible: Names,
  tokens: Amount,
  cost_usd: Amount,
  turns: Amount,
  model: optional(Schema.String),
  claim: optional(Schema.String),
  ending: optional(Ending),
  detail: optional(Schema.String),
  steps: optional(Schema.Array(Step)),
})

const MAX_CLAIM_CHARS = 65_536

/** `items` names the arm's skills and rules, which all count as visible unless the agent says otherwise. */
export const readCommandOutput = (run: Run, items: ReadonlyArray<string>): AgentReport => {
  const bare = bareReport(run)
  const output = run.stdout.trim()
  const lastLineAt = output.lastIndexOf("\n") + 1
  const record = parseRecord(output.slice(lastLineAt)) ?? {}
  const isReport = Object.keys(record).some((key) => Object.hasOwn(LastLine.fields, key))
  const decoded = Schema.decodeUnknownEither(LastLine, { errors: "all" })(record)
  if (Either.isLeft(decoded)) {
    const detail = `The agent's last line is not a valid report: ${describeProblems(decoded.left).join("; ")}`
    return { ...bare, ending: "infrastructure", detail }
  }
  const { skills, rules, visible, ...said } = decoded.right
  const prose = (isReport ? output.slice(0, lastLineAt) : output).trim().slice(-MAX_CLAIM_CHARS)
  const claim = said.claim ?? (lastMessage(said.steps ?? []) || prose)
  return {
    ...bare,
    ending: run.timedOut ? "timeout" : (said.ending ?? bare.ending),
    detail: said.detail ?? bare.detail,
    loading:
      (skills ?? rules ?? visible) === undefined
        ? null
        : loadingOf(items, { listed: visible ?? items, invoked: skills ?? [], fired: rules ?? [] }),
    model: said.model ?? null,
    tokens: said.tokens ?? null,
    costUsd: said.cost_usd ?? null,
    turns: said.turns ?? null,
    steps: said.steps ?? (claim === "" ? [] : [messageStep(claim)]),
    claim,
  }
}

export const fillPlaceholders = (word: string, values: Readonly<Record<string, string>>): string =>
  word.replace(/\{(prompt|prompt_file|model)\}/g, (_, name: string) => values[name] ?? "")
