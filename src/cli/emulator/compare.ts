import * as Effect from "effect/Effect"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { compareHarnesses } from "../../services/emulator/compare.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { words } from "../framework/flags.js"
import { requiredExitCode, requireFlag } from "../framework/require.js"
import { spec, spending } from "./parameters.js"
import { renderReports } from "./render.js"

export default command({
  parameters: {
    spec,
    candidates: words("candidates", "Up to three; all of the atlas's when absent"),
    ...spending,
    require: requireFlag(["adopt", "reject", "insufficient_evidence"]),
  },
  example: "cortex emulator compare my-atlas --candidates verify-first --budget-usd 2",
  run: (options) =>
    Effect.flatMap(findAtlas(options.spec), (place) => compareHarnesses(place, options)).pipe(
      Effect.provide(RolloutsLive),
    ),
  render: renderReports,
  exitCode: ({ comparisons }, { require }) =>
    Math.max(...comparisons.map(({ recommendation }) => requiredExitCode(recommendation, require))),
})
