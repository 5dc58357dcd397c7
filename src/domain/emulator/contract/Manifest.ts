import * as Schema from "effect/Schema"
import { Anything, digest, fixed, Id, list, mapOf, maybe, orElse, text, texts, section } from "./fields.js"

const word = orElse(Schema.NullOr(Schema.String), null)

/** A complete harness. `seal` writes `roots` from the `files` folder beside it. */
export const Manifest = Schema.Struct({
  schema: fixed("emulator-harness-manifest/v1"),
  harness_id: orElse(Id, "baseline"),
  factor: word,
  roots: list(Schema.Struct({ path: Schema.String, mode: Schema.Literal("100644", "100755"), sha256: Schema.String })),
  runtime_config: section(Schema.Struct({ model: word, reasoning_effort: word, relevant_settings: mapOf(Anything) })),
})
export type Manifest = typeof Manifest.Type

/** A change to the baseline: the `files` folder beside it, `removed_paths` and `runtime_config`. */
export const Candidate = Schema.Struct({
  candidate_id: maybe(Id),
  baseline_harness_fingerprint: digest,
  candidate_harness_fingerprint: digest,
  factor: maybe(Schema.String),
  hypothesis: text,
  changed_paths: texts,
  removed_paths: texts,
  runtime_config: section(
    Schema.Struct({
      model: maybe(Schema.String),
      reasoning_effort: maybe(Schema.String),
      relevant_settings: mapOf(Anything),
    }),
  ),
  affected_chart_tags: texts.annotations({ description: "The charts that it aims at; none means all" }),
  protected_chart_tags: texts,
  expected_delta: text,
  falsifier: text,
  limitations: texts,
})
export type Candidate = typeof Candidate.Type

export const CandidateFile = Schema.Struct({ candidate: section(Candidate) })
