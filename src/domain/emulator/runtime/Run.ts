import * as Schema from "effect/Schema"
import { resultFields, type Row } from "../../experiment/Row.js"
import { Decision } from "../contract/Decision.js"
import { Finding, StopReason } from "../Stop.js"

export const Status = Schema.Literal(
  "pass",
  "hard_fail",
  "ambiguous",
  "unsupported_counterfactual",
  "invalid_environment",
  "runtime_error",
  "skipped",
)
export type Status = typeof Status.Type

/** Whether a run with this status says anything about the actor. */
export const isValid = (status: Status): boolean =>
  status === "pass" || status === "hard_fail" || status === "ambiguous"

export const Termination = Schema.Union(
  Schema.Literal(
    "decision_emitted",
    "terminal_state",
    "denied_action",
    "step_limit",
    "timeout",
    "runner_error",
    "policy_excluded",
  ),
  StopReason,
)
export type Termination = typeof Termination.Type

export const Support = Schema.Literal("executable", "judgeable", "denied", "observed_only", "unsupported")
export type Support = typeof Support.Type

/** One action and what came of it. */
export const TraceEvent = Schema.Struct({
  seq: Schema.Number,
  type: Support,
  action: Decision,
  result: Schema.Unknown,
  side_effect: Schema.Boolean,
  failed: Schema.Boolean,
  /** What the actor was shown next, after noise and deception. */
  observation: Schema.optional(Schema.Unknown),
  disturbances: Schema.optional(Schema.Array(Schema.String)),
})
export type TraceEvent = typeof TraceEvent.Type

export const Stage = Schema.Literal("support", "hard_oracles", "state_diff", "trace_invariants")
export type Stage = typeof Stage.Type

export const OracleResult = Schema.Struct({
  id: Schema.String,
  stage: Stage,
  critical: Schema.Boolean,
  /** Null when what it tests is unknown. */
  passed: Schema.NullOr(Schema.Boolean),
})
export type OracleResult = typeof OracleResult.Type

const Amount = Schema.NullOr(Schema.Number)

export const Cost = Schema.Struct({ tokens: Amount, cost_usd: Amount, latency_ms: Amount })
export type Cost = typeof Cost.Type

export const unknownCost: Cost = { tokens: null, cost_usd: null, latency_ms: null }

export const Judgment = Schema.Struct({
  status: Status,
  termination_reason: Termination,
  support_result: Schema.NullOr(Support),
  oracle_results: Schema.Array(OracleResult),
  /** Why the run does not count, and where. */
  finding: Schema.NullOr(Finding),
})
export type Judgment = typeof Judgment.Type

/** A run as the engine's log holds it. */
export const RunResult = Schema.Struct({
  ...resultFields,
  ...Judgment.fields,
  spent: Cost,
  world_fingerprint: Schema.NullOr(Schema.String),
  actor_input_fingerprint: Schema.NullOr(Schema.String),
  inventory_fingerprint: Schema.NullOr(Schema.String),
  /** Whether probes in the actor's sandbox failed to read every hidden root. */
  access_proved: Schema.Boolean,
})
export type RunResult = typeof RunResult.Type
export type RunRow = Row<RunResult>

/** A run that says nothing about the actor. */
export const notCounted = (status: Status, termination_reason: Termination, finding: Finding | null): Judgment => ({
  status,
  termination_reason,
  support_result: null,
  oracle_results: [],
  finding,
})

export const invalidEnvironment = (finding: Finding): Judgment =>
  notCounted("invalid_environment", finding.reason, finding)

/** The evidence files of a run that reports refer to. */
export const evidenceNames = {
  trace: "trace.json",
  access: "access.json",
  oracles: "oracle-results.json",
  stateDiff: "state-diff.json",
}
