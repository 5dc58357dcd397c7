import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { confirmCharts } from "../../services/emulator/seal.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"
import { spec } from "./parameters.js"
import { renderValidation, validationExitCode } from "./render.js"

export default command({
  parameters: { spec, charts: Args.atLeast(argument("chart", "A chart whose input and rule you have read"), 1) },
  example: "cortex emulator confirm my-atlas s-1a2b3c4d-17",
  run: ({ spec, charts }) => Effect.flatMap(findAtlas(spec), (place) => confirmCharts(place, charts)),
  render: renderValidation,
  exitCode: validationExitCode,
})
