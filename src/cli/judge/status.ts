import * as Effect from "effect/Effect"
import { judgeStatus } from "../../services/judge/judgeStatus.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { lines, table } from "../framework/text.js"

export default command({
  parameters: {},
  example: "cortex jev status",
  run: () => Effect.flatMap(openProject(), judgeStatus),
  render: ({ answering_models, endpoint, model, sites, unavailable, warnings }) =>
    lines(
      unavailable === null ? `jev is on: ${model} at ${endpoint}` : `jev is not asked (${unavailable})`,
      answering_models.length > 0 && `answered by ${answering_models.join(", ")}`,
      sites.length > 0 &&
        table([
          ["ASKED BY", "REQUESTS", "ANSWERED", "INPUT TOKENS", "AT LIST PRICE"],
          ...sites.map(({ answered, cost_usd, input_tokens, requests, site }) => [
            site,
            requests,
            answered,
            input_tokens ?? "unknown",
            cost_usd === null ? "unknown" : `$${cost_usd.toFixed(4)}`,
          ]),
        ]),
      ...warnings.map((warning) => `warning: ${warning}`),
    ),
})
