import * as Schema from "effect/Schema"
import { wholeNumber } from "../../settings/fields.js"
import {
  assets,
  ChartKind,
  digest,
  fixed,
  Id,
  mapOf,
  maybe,
  oneOf,
  orElse,
  Partition,
  text,
  texts,
  section,
} from "./fields.js"

export const ROOT_FILE = "emulator-spec.yaml"
const MAX_CHARTS = 50_000

export const sourceKinds = [
  "user_design",
  "session",
  "session_corpus",
  "repository",
  "specification",
  "tests",
  "traces",
  "mixed",
] as const

export const Target = Schema.Struct({
  name: text,
  kind: oneOf("agentic_harness", "skill", "agent_loop", "tool_loop", "workflow", "library_protocol"),
  harness_roots: texts,
})

/** Who decides: a coding agent, or a program that exchanges JSON lines. */
export const Runner = Schema.Struct({
  kind: Schema.Literal("claude", "codex", "command"),
  command: texts.annotations({ description: "An argument that equals an asset's ref becomes that file's path" }),
  assets,
  deterministic: orElse(Schema.Boolean, false),
}).pipe(
  Schema.filter(
    ({ kind, command }) => (kind === "command") === command.length > 0 || "kind: command and a command go together",
  ),
)
export type Runner = typeof Runner.Type

/** `seal` fills in all but `chart_ref` and `required`. */
const Entry = Schema.Struct({
  chart_id: maybe(Id),
  chart_ref: Schema.String,
  chart_fingerprint: digest,
  kind: maybe(ChartKind),
  split_group: maybe(Id),
  partition: maybe(Partition),
  required: orElse(Schema.Boolean, true),
})
export type Entry = typeof Entry.Type

const flag = orElse(Schema.Boolean, false)
export const datasetSwitches = { preferences: flag, trajectories: flag, curriculum: flag }

export const Contract = Schema.Struct({
  packet_version: Schema.Literal("EC-v1"),
  contract_id: Id,
  origin: Schema.Literal("source_faithful", "designed", "mixed"),
  source: section(
    Schema.Struct({
      kind: oneOf(...sourceKinds),
      refs: texts,
      corpus_digest: digest,
      current_session_excluded: fixed(true),
      limitations: texts,
    }),
  ),
  target: section(Target),
  actor: maybe(Runner),
  atlas: Schema.Struct({
    charts: Schema.Array(Entry).pipe(
      Schema.minItems(1, { message: () => "expected at least one chart" }),
      Schema.maxItems(MAX_CHARTS, { message: () => `expected at most ${MAX_CHARTS} charts` }),
    ),
    partition_policy: section(
      Schema.Struct({
        group_by: fixed("root_session_or_task"),
        frozen_before_candidate_generation: fixed(true),
        holdout_visible_to_optimizer: fixed(false),
      }),
    ),
  }),
  comparison_policy: section(
    Schema.Struct({
      baseline_harness_ref: orElse(Schema.String, "harnesses/baseline/manifest.json"),
      candidate_factor_policy: fixed("one_semantic_owner"),
      factors: mapOf(Schema.Array(Schema.String)),
      stochastic_repeats: orElse(wholeNumber(1, 1000), 3),
      deterministic_repeats: orElse(wholeNumber(1, 1000), 1),
      residual_judge: maybe(Runner),
      order_blinding: fixed(true),
      swapped_judge_order: fixed(true),
      hard_oracle_precedence: fixed(true),
      protected_regressions_forbidden: fixed(true),
    }),
  ),
  output: section(
    Schema.Struct({
      eer: fixed("EER-v1"),
      runs: fixed("runs.jsonl"),
      comparison: fixed("comparison.json"),
      ...datasetSwitches,
    }),
  ),
})
export type Contract = typeof Contract.Type

export const ContractFile = Schema.Struct({ emulator_contract: Contract })
