import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseRecord } from "../../domain/files/jsonLines.js"
import type { Project } from "../../domain/Project.js"
import { listFolder, readOptional } from "../files.js"
import { jevSettings } from "./jevSettings.js"

const LIST_PRICE_PER_TOKEN = 0.042 / 1e6

const decodeEntry = Schema.decodeUnknownOption(
  Schema.Struct({
    site: Schema.String,
    outcome: Schema.String,
    model: Schema.NullishOr(Schema.String),
    input_tokens: Schema.NullishOr(Schema.Number),
  }),
)

/** Whether the judge can be asked, and what the log says that it was asked. Sends nothing. */
export const judgeStatus = Effect.fn("judgeStatus")(function* (project: Project) {
  const { enabled, settings, unavailable, warnings } = yield* jevSettings(project)
  const days = (yield* listFolder(project.paths.jev)).filter((name) => name.endsWith(".jsonl"))
  const logs = yield* Effect.forEach(days, (name) => readOptional(join(project.paths.jev, name)))
  const entries = logs.flatMap((log = "") =>
    log.split("\n").flatMap((line) => Option.toArray(decodeEntry(parseRecord(line)))),
  )
  const sites = [...new Set(entries.map(({ site }) => site))].toSorted().map((site) => {
    const asked = entries.filter((entry) => entry.site === site)
    const counts = asked.flatMap(({ input_tokens }) => input_tokens ?? [])
    const input_tokens = counts.length === 0 ? null : counts.reduce((sum, tokens) => sum + tokens)
    return {
      site,
      requests: asked.length,
      answered: asked.filter(({ outcome }) => outcome === "ok").length,
      input_tokens,
      cost_usd: input_tokens === null ? null : input_tokens * LIST_PRICE_PER_TOKEN,
    }
  })
  const models = [...new Set(entries.flatMap(({ model }) => model ?? []))]
  return {
    enabled,
    unavailable,
    endpoint: settings.base_url,
    model: settings.model,
    answering_models: models,
    sites,
    warnings,
  }
})
