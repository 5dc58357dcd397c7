import * as Effect from "effect/Effect"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { doctor } from "../../services/project/doctor.js"
import { command } from "../framework/command.js"
import { table } from "../framework/text.js"

export default command({
  parameters: {},
  example: "cortex doctor",
  run: () => Effect.provide(doctor(), [RolloutsLive, JudgeLive]),
  render: ({ checks }) =>
    table(
      checks.flatMap(({ detail, name, remedy, state }) => [
        [name, state, detail],
        ...(remedy === null ? [] : [["", "", remedy]]),
      ]),
    ),
  exitCode: ({ ok }) => (ok ? 0 : 1),
})
