import * as Effect from "effect/Effect"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { describeJudge } from "../../services/judge/describeJudge.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { lines, table } from "../framework/text.js"

export default command({
  parameters: {},
  example: "cortex jev doctor",
  run: () => Effect.flatMap(openProject(), describeJudge).pipe(Effect.provide(JudgeLive)),
  render: ({ endpoint, key_source, model_requested, remedy, summary, warnings }) =>
    lines(
      table([
        ["jev", summary],
        ["key", key_source === null ? "not set" : `from ${key_source}`],
        ["endpoint", endpoint],
        ["model", model_requested],
      ]),
      ...warnings.map((warning) => `warning: ${warning}`),
      remedy,
    ),
  exitCode: ({ state }) => (state === "unavailable" ? 1 : 0),
})
