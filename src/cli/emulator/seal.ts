import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { sealAtlas } from "../../services/emulator/seal.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { lines } from "../framework/text.js"
import { spec } from "./parameters.js"
import { renderValidation, validationExitCode } from "./render.js"

export default command({
  parameters: { spec },
  example: "cortex emulator seal my-atlas",
  run: ({ spec }) => Effect.flatMap(findAtlas(spec), sealAtlas),
  render: (result) => lines(`Rewrote ${count(result.rewritten.length, "file")}.`, renderValidation(result)),
  exitCode: validationExitCode,
})
