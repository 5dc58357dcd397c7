import * as Effect from "effect/Effect"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { listModels } from "../../services/judge/listModels.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { table } from "../framework/text.js"

export default command({
  parameters: {},
  example: "cortex jev models",
  run: () => Effect.flatMap(openProject(), listModels).pipe(Effect.provide(JudgeLive)),
  render: ({ configured, models, reason }) =>
    models === null
      ? `models unavailable (${reason})`
      : table([
          ["MODEL", "RELEASED", "DESCRIPTION"],
          ...models.map(({ description, name, release_date }) => [
            name === configured ? `${name} (in use)` : name,
            release_date,
            description,
          ]),
        ]),
  exitCode: ({ models }) => (models === null ? 3 : 0),
})
