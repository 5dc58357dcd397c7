import * as Schema from "effect/Schema"
import { section, setting, Share, wholeNumber } from "./fields.js"

export const JevSettings = Schema.Struct({
  enabled: setting(Schema.Boolean, false, "Whether the optional judge is asked at all"),
  model: setting(Schema.String, "jev-latest", "The model that answers"),
  base_url: setting(
    Schema.String.pipe(Schema.pattern(/^https?:\/\//)),
    "https://api.typesafe.ai/v1/systemone",
    "Where questions go",
  ),
  timeout_s: setting(Schema.Number.pipe(Schema.between(1, 120)), 10, "Time for one call, retries included"),
  confidence_floor: setting(Share, 0.7, "Choices below this confidence are not acted on"),
  retry: section(
    Schema.Struct({
      attempts: setting(wholeNumber(1, 10), 3, "Attempts in all after a 429 or 529"),
      backoff_s: setting(Schema.Number.pipe(Schema.between(0, 60)), 1, "First wait, doubled each time"),
    }),
  ),
  budget: section(
    Schema.Struct({
      max_requests_per_cycle: setting(wholeNumber(1), 2000, "A batch with more requests does not start"),
      max_input_mtok_per_cycle: setting(
        Schema.Number.pipe(Schema.positive()),
        12,
        "A batch with more millions of input tokens does not start",
      ),
      max_rps: setting(Schema.Number.pipe(Schema.positive()), 15, "Requests a second"),
    }),
  ),
  scope: section(Schema.Struct({ relevance_floor: setting(Share, 0.35, "scope warns below this relevance") })),
  harvest: section(
    Schema.Struct({ noul_threshold: setting(Share, 0.6, "The Stop hook is silent below this probability") }),
  ),
})
export type JevSettings = typeof JevSettings.Type
