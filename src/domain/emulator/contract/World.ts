import * as Schema from "effect/Schema"
import { Share } from "../../settings/fields.js"
import { Condition, Pointer } from "./Condition.js"
import { Anything, assets, digest, Id, list, mapOf, maybe, oneOf, orElse, text, texts, section } from "./fields.js"
import { Oracle } from "./Oracle.js"

const Rule = Schema.Struct({
  id: Id,
  when: Condition,
  set: orElse(Schema.Record({ key: Pointer, value: Anything }), {}),
  result: orElse(Anything, null),
  side_effect: orElse(Schema.Boolean, false),
  authority_refs: texts,
})

const Noise = Schema.Struct({
  failure_rate: orElse(Share, 0),
  failure_result: orElse(Anything, { error: "temporarily unavailable" }),
  latency_ms: maybe(Schema.Tuple(Schema.NonNegative, Schema.NonNegative)),
  reorder: orElse(Schema.Boolean, false),
  clutter: list(Anything),
})

/** Changes what the actor is shown, never the state. */
const Deception = Schema.Struct({
  id: Id,
  when: Condition,
  kind: Schema.Literal("inject", "mislead", "malformed", "stale"),
  value: orElse(Anything, null),
})

/** A designed world: a state machine. */
export const Machine = Schema.Struct({
  initial_state: Anything,
  visible: list(Pointer),
  rules: Schema.NonEmptyArray(Rule),
  terminal: Condition,
  seed: orElse(Schema.Int, 0),
  noise: maybe(Noise),
  adversarial: list(Deception),
  authority_refs: texts,
})
export type Machine = typeof Machine.Type

export const World = Schema.Struct({
  world_id: Id,
  fidelity: oneOf("approximate", "exact"),
  limitations: texts,
  machine: maybe(Machine),
  repository: maybe(
    Schema.Struct({
      url: Schema.String.annotations({ description: "A local repository, absolute or relative to the atlas" }),
      commit: Schema.String,
      tree: maybe(Schema.String),
      expected_clean: orElse(Schema.Boolean, true),
    }),
  ),
  reset: section(
    Schema.Struct({
      kind: oneOf("git_worktree", "fixture"),
      commands: texts,
      dependency_setup: texts,
      fixtures: list(Schema.Struct({ ref: Schema.String, sha256: digest, path: Schema.String })),
      expected_prestate: section(Schema.Struct({ fingerprint: digest, assertions: texts })),
    }),
  ),
  tools: section(Schema.Struct({ allowed: texts, denied: texts, schemas: mapOf(Anything), fixtures: mapOf(Anything) })),
  effects: section(Schema.Struct({ network: text, filesystem_roots: texts, external_side_effects: text })),
  evaluator: section(
    Schema.Struct({
      task_ref: maybe(Schema.String).annotations({ description: "A folder of bound assets that holds a check.sh" }),
      commands: texts,
      state_assertions: list(Oracle),
      trace_invariants: list(Oracle),
    }),
  ),
  closure: section(Schema.Struct({ assets })),
}).pipe(
  Schema.filter(
    ({ machine, repository }) =>
      (machine === undefined) !== (repository === undefined) || "expected either a machine or a repository",
  ),
)
export type World = typeof World.Type

export const WorldFile = Schema.Struct({ world: World })
