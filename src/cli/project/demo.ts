import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { demo } from "../../services/demo/demo.js"
import { renderFindings } from "../evolve/renderScore.js"
import { command } from "../framework/command.js"
import { text } from "../framework/flags.js"
import { lines } from "../framework/text.js"

export default command({
  parameters: { keep: text("keep", "Build the repository in this new folder, and leave it there") },
  example: "cortex demo --keep shop",
  run: ({ keep }) => Effect.provide(demo(keep && resolve(keep)), RolloutsLive),
  render: ({ repository, results }) =>
    [
      "The agent here is a script, not a model. The repository, sandboxes, checks and statistics are real.",
      ...results.map(({ role, score, text }) =>
        lines(`The ${role} rule: "${text}"`, renderFindings(score), `cost    ${count(score.rollouts, "rollout")}`),
      ),
      repository === null
        ? "On your own repository: cortex init && cortex mine"
        : `Look further: cd ${repository} && cortex report`,
    ].join("\n\n"),
})
