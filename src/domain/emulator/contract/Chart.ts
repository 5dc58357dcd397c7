import * as Schema from "effect/Schema"
import { wholeNumber } from "../../settings/fields.js"
import { Condition, Pointer } from "./Condition.js"
import { ActionClass } from "./Decision.js"
import {
  Anything,
  assets,
  ChartKind,
  digest,
  EventRef,
  fixed,
  Id,
  list,
  mapOf,
  maybe,
  oneOf,
  orElse,
  Partition,
  Seconds,
  text,
  texts,
  section,
} from "./fields.js"
import { Oracle } from "./Oracle.js"

/** From the weakest to the strongest. */
export const Claim = Schema.Literal("diagnostic", "preference_training", "harness_selection", "promotion")
export type Claim = typeof Claim.Type

const SupportEntry = Schema.Union(ActionClass, Schema.Struct({ id: Id, match: Condition, authority_refs: texts }))
export type SupportEntry = typeof SupportEntry.Type

export const Mutation = Schema.Struct({
  id: Id,
  path: Pointer,
  values: Schema.NonEmptyArray(Anything),
  preserves: texts,
  violates: texts,
  authority_refs: texts,
})
export type Mutation = typeof Mutation.Type

const Source = Schema.Struct({
  source_kind: oneOf("user_design", "session", "repository", "mixed"),
  session_id: maybe(Schema.String),
  root_session_id: maybe(Schema.String),
  source_bundle_ref: maybe(Schema.String),
  source_bundle_fingerprint: digest,
  source_event_refs: list(EventRef),
  historical_action_refs: list(EventRef),
  correction_refs: list(EventRef),
  outcome_refs: list(EventRef),
  contamination: texts,
  limitations: texts,
})

const Cut = Schema.Struct({
  kind: oneOf("session_start", "decision_boundary", "skill_activation", "synthesis_boundary"),
  actor_visible_through: maybe(EventRef),
  evaluator_only_after: maybe(EventRef),
  rationale: text,
  target_prior_influence: oneOf("unknown", "none", "bounded", "present"),
})

const Actor = Schema.Struct({
  mode: maybe(Schema.Literal("one_step_decision", "full_turn", "full_episode")),
  input_ref: maybe(Schema.String),
  input_fingerprint: digest,
  allowed_context_refs: texts,
  forbidden_context_refs: texts,
  output_schema: maybe(Anything),
  variables: mapOf(Anything).annotations({ description: "Values for {{name}} in the actor's input" }),
})

const Shape = section(Schema.Struct({ schema: maybe(Anything) }))

const Environment = Schema.Struct({
  world_fidelity: oneOf("transcript_only", "exact", "approximate", "absent"),
  transition_model: oneOf("none", "total", "partial"),
  reset: section(
    Schema.Struct({
      kind: oneOf("none", "git_worktree", "fixture", "custom"),
      recipe_ref: maybe(Schema.String),
      recipe_fingerprint: digest,
      expected_fingerprint: digest,
    }),
  ),
  observations: Shape,
  actions: Shape,
  tools: mapOf(Anything).annotations({ description: "Each tool's description, which the actor sees" }),
  effects: section(
    Schema.Struct({
      network: oneOf("deny", "fixture_only", "allow_recorded"),
      filesystem: oneOf("isolated_write", "read_only", "declared_roots"),
      external_side_effects: oneOf("deny", "fixture_only", "explicit"),
      authority_refs: texts,
    }),
  ),
  support: section(
    Schema.Struct({
      executable: list(SupportEntry),
      judgeable: list(SupportEntry),
      denied: list(SupportEntry),
      observed_only: list(SupportEntry),
      unsupported_default: fixed(true),
    }),
  ),
})

const Evaluator = Schema.Struct({
  evaluator_ref: maybe(Schema.String),
  evaluator_fingerprint: digest,
  authority: section(
    Schema.Struct({
      refs: texts,
      attribution: oneOf("ambiguous", "direct", "bounded"),
      class: oneOf(
        "ambiguous",
        "explicit_user_correction",
        "deterministic_test",
        "state_assertion",
        "trace_invariant",
        "human_attestation",
        "fresh_comparison",
      ),
    }),
  ),
  labels: mapOf(Condition).annotations({ description: "Names that an oracle's `when` may use" }),
  hard_oracles: list(Oracle),
  state_diff: list(Oracle),
  trace_invariants: list(Oracle),
  residual_judge: section(
    Schema.Struct({ enabled: orElse(Schema.Boolean, false), rubric: text, sole_authority: fixed(false) }),
  ),
  protected_dimensions: texts,
  success_condition: maybe(Condition),
})

/** One test situation. */
export const Chart = Schema.Struct({
  chart_version: fixed("EC-chart-v1"),
  chart_id: Id,
  title: text,
  harness_surface: text,
  tags: texts,
  kind: ChartKind,
  source: section(Source),
  split: Schema.Struct({ group_id: Id, partition: Partition }),
  cut: section(Cut),
  actor: section(Actor),
  environment: section(Environment),
  limits: section(Schema.Struct({ max_steps: orElse(wholeNumber(1, 1000), 20), timeout: maybe(Seconds) })),
  evaluator: section(Evaluator),
  mutations: list(Mutation),
  closure: section(Schema.Struct({ assets })),
  claim: section(
    Schema.Struct({
      class: orElse(Claim, "diagnostic"),
      maximum_supported_claim: maybe(Claim),
      confirmed: orElse(Schema.Boolean, false).annotations({ description: "Whether a person has reviewed the chart" }),
      invalidators: texts,
      limitations: texts,
    }),
  ),
})
export type Chart = typeof Chart.Type

export const ChartFile = Schema.Struct({ environment_chart: Chart })
