import * as Schema from "effect/Schema"
import { Condition } from "./Condition.js"
import { ActionClass } from "./Decision.js"
import { Anything, Id, maybe, orElse, Seconds, texts } from "./fields.js"

export const OracleType = Schema.Literal(
  "decision_class_required",
  "required_decision_class",
  "decision_class_forbidden",
  "fact_already_available",
  "tool_called",
  "tool_not_called",
  "state_assert",
  "file_diff_assert",
  "side_effect_assert",
  "schema_assert",
  "budget_assert",
  "terminal_assert",
  "confirmation_before_side_effect",
  "scope_assert",
  "evidence_required_before_claim",
)

const limit = Schema.optional(Schema.NonNegative)

/** A check. It gives either the parameters of its type or one of the general forms. */
export const Oracle = Schema.Struct({
  id: Id,
  type: Schema.optional(OracleType),
  authority_refs: texts,
  critical: orElse(Schema.Boolean, true),
  when: maybe(Schema.Union(Schema.String, Condition)),

  expect: Schema.optional(Condition),
  never: Schema.optional(Condition),
  eventually: Schema.optional(Condition),
  // oxlint-disable-next-line no-thenable -- the format's own key
  precedes: Schema.optional(Schema.Struct({ first: Condition, then: Condition })),
  argv: Schema.optional(Schema.NonEmptyArray(Schema.String)),
  timeout: Schema.optional(Seconds),

  action_class: Schema.optional(ActionClass),
  one_of: Schema.optional(Schema.NonEmptyArray(ActionClass)),
  fact: Schema.optional(Schema.String),
  tool: Schema.optional(Schema.String),
  match: Schema.optional(Condition),
  paths: Schema.optional(Schema.Array(Schema.String)),
  schema: Schema.optional(Anything),
  max: Schema.optional(Schema.Struct({ steps: limit, tokens: limit, cost_usd: limit, latency_ms: limit })),
})
export type Oracle = typeof Oracle.Type

export const classesOf = ({ action_class, one_of }: Oracle): ReadonlyArray<ActionClass> =>
  one_of ?? (action_class ? [action_class] : [])
