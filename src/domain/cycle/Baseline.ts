import * as Schema from "effect/Schema"
import type { Settings } from "../settings/Settings.js"

/** What is read back from `.evolve/baseline.json`. */
export const Baseline = Schema.Struct({
  model: Schema.optional(Schema.NullOr(Schema.String)),
  skills_hash: Schema.optional(Schema.String),
  hash_v: Schema.optional(Schema.Number),
  measured: Schema.optional(Schema.String),
  failing: Schema.optionalWith(Schema.Array(Schema.String), { default: () => [], nullable: true }),
})
export type Baseline = typeof Baseline.Type

/** Files say "unspecified" or "default" where no model was pinned. */
export const knownModel = (model: string | null | undefined): string | undefined =>
  !model || model === "unspecified" || model === "default" ? undefined : model

/** Why the baseline no longer describes the live harness; none when it does. */
export const baselineFaults = (
  baseline: Baseline,
  settings: Settings["baseline"],
  harnessHash: string,
  now: number,
): ReadonlyArray<string> => {
  const days = (now - Date.parse(baseline.measured ?? "")) / 86_400_000
  return [
    settings.model !== "" &&
      knownModel(baseline.model) !== settings.model &&
      `it was measured on ${knownModel(baseline.model) ?? "an unknown model"}`,
    Number.isNaN(days) && "its date is unknown",
    days > settings.max_age_days && `it is ${Math.floor(days)} days old`,
    (baseline.hash_v !== 2 || baseline.skills_hash !== harnessHash) && "the harness has changed",
  ].filter((fault) => fault !== false)
}
