import * as Effect from "effect/Effect"
import { validateAtlas } from "../../services/emulator/validate.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { spec } from "./parameters.js"
import { renderValidation, validationExitCode } from "./render.js"

export default command({
  parameters: { spec },
  example: "cortex emulator validate examples/atlas/emulator-spec.yaml",
  run: ({ spec }) => Effect.flatMap(findAtlas(spec), validateAtlas),
  render: renderValidation,
  exitCode: validationExitCode,
})
