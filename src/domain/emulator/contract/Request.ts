import * as Schema from "effect/Schema"
import { wholeNumber } from "../../settings/fields.js"
import { datasetSwitches, sourceKinds, Target } from "./Contract.js"
import { ChartKind, fixed, Id, list, maybe, oneOf, orElse, texts, section } from "./fields.js"

export const MAX_CANDIDATES = 3

const word = maybe(Schema.String)

/** One command of the emulator, written as a file. */
export const Request = Schema.Struct({
  mode: Schema.Literal("design", "implement", "run", "mutate", "compare", "export"),
  source: section(
    Schema.Struct({
      kind: oneOf("existing_contract", ...sourceKinds),
      session_id: word,
      session_path: word,
      root: word,
      repo: word,
      since: word,
      until: word,
      revision: word,
      fingerprint: word,
      evidence_refs: texts,
    }),
  ),
  contract_path: word,
  target: maybe(Target),
  atlas: section(
    Schema.Struct({
      atlas_id: maybe(Id),
      root: word,
      chart_kinds: list(ChartKind),
      partitions: section(Schema.Struct({ discovery: texts, development: texts, holdout: texts })),
    }),
  ),
  experiment: section(
    Schema.Struct({
      factor: word,
      baseline_harness: word,
      candidates: texts,
      max_candidates: orElse(wholeNumber(1, MAX_CANDIDATES), MAX_CANDIDATES),
    }),
  ),
  authorized_files: section(Schema.Struct({ allowed: texts, forbidden: texts })),
  output: section(Schema.Struct({ report: fixed("EER-v1"), ...datasetSwitches })),
})
export type Request = typeof Request.Type

export const RequestFile = Schema.Struct({ emulator_request: Request })
