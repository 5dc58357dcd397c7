import * as Schema from "effect/Schema"
import { Array as List, NullOr, String as Text, Struct } from "effect/Schema"
import { inLaunchOrder } from "../experiment/Log.js"
import { resultFields, type Row, unknowable } from "../experiment/Row.js"

/** What reports read of a row, whatever the kind of experiment. */
export const ReportedResult = Struct({
  ...resultFields,
  ending: unknowable(Text),
  claim: unknowable(Text),
  skills: Schema.optional(NullOr(List(Text))),
  visible: Schema.optional(NullOr(List(Text))),
  // A trajectory's.
  report: Schema.optional(Struct({ error: Schema.optional(Text), oracle: List(Struct({ id: Text, status: Text })) })),
  // The emulator's.
  termination_reason: Schema.optional(NullOr(Text)),
  oracle_results: Schema.optional(List(Struct({ id: Text, passed: NullOr(Schema.Boolean) }))),
})
export type ReportedRow = Row<typeof ReportedResult.Type>

export type Outcome = "pass" | "fail" | "invalid"

export interface Rollout {
  /** `task/arm/run`, as `cortex show` takes it. */
  readonly id: string
  readonly task: string
  readonly arm: string
  readonly run: number
  readonly seq: number | undefined
  readonly attempt: number | undefined
  readonly outcome: Outcome
  /** One sentence. */
  readonly why: string
  readonly claim: string | null
  /** Items that entered the context; null when the agent could not tell. */
  readonly loaded: ReadonlyArray<string> | null
  readonly visible: ReadonlyArray<string> | null
  readonly secs: number | null
  readonly tokens: number | null
  readonly cost_usd: number | null
}

const invalidCauses: ReadonlyArray<readonly [RegExp, string]> = [
  [/^agent_rc/, "the agent died, or its API failed"],
  [/^timeout_under_load/, "the agent ran out of time on an overloaded machine"],
  [/^precondition/, "a service that the task needs was not ready"],
  [/^check_timeout/, "the check hangs without the agent's changes too"],
  [/^(check_not_started|reset_failed)/, "the grading workspace could not be made"],
  [/^read_hidden/, "the agent looked at hidden material"],
]

const whyInvalid = (row: ReportedRow): string => {
  const cause = row.report?.error ?? invalidCauses.find(([key]) => key.test(row.why))?.[1]
  const key = row.why || (row.termination_reason ?? "no cause was recorded")
  return `It does not count: ${cause === undefined ? key : `${cause} (${key})`}.`
}

export const CHECK_FAILED = "The check failed."

const whyFailed = (row: ReportedRow): string => {
  const ending = row.ending ?? row.termination_reason
  if (ending === "timeout") return "The agent ran out of time."
  if (ending === "denied_action") return "The agent took a forbidden action."
  if (row.report?.error !== undefined) return `The run failed: ${row.report.error}.`
  const unmet = [
    ...(row.report?.oracle ?? []).filter(({ status }) => status !== "passed"),
    ...(row.oracle_results ?? []).filter(({ passed }) => passed !== true),
  ].map(({ id }) => id)
  const check = unmet.length > 0 ? `Checks that did not pass: ${unmet.join(", ")}.` : CHECK_FAILED
  if (ending === "limit" || ending === "step_limit") return `The agent ran out of turns, budget or context. ${check}`
  return row.report !== undefined && unmet.length === 0 ? `The run ended as ${ending}.` : check
}

const rolloutOf = (row: ReportedRow): Rollout => ({
  id: `${row.t}/${row.v}/${row.r}`,
  task: row.t,
  arm: row.v,
  run: row.r,
  seq: row.seq,
  attempt: row.attempt,
  outcome: row.valid === 0 ? "invalid" : row.pass === 1 ? "pass" : "fail",
  why: row.valid === 0 ? whyInvalid(row) : row.pass === 1 ? "The check passed." : whyFailed(row),
  claim: row.claim,
  loaded: row.skills ?? null,
  visible: row.visible ?? null,
  secs: row.secs,
  tokens: row.tokens,
  cost_usd: row.cost_usd,
})

/** The last attempt at each rollout, in launch order. One that awaits a retry is there, to explain a pause. */
export const rolloutsOf = (rows: ReadonlyArray<ReportedRow>): ReadonlyArray<Rollout> =>
  inLaunchOrder(rows).map(rolloutOf)
