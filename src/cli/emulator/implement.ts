import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { implementWorlds } from "../../services/emulator/implement.js"
import { findAtlas } from "../../services/emulator/readRequest.js"
import { command } from "../framework/command.js"
import { lines } from "../framework/text.js"
import { spec } from "./parameters.js"
import { renderValidation, validationExitCode } from "./render.js"

export default command({
  parameters: { spec },
  example: "cortex emulator implement my-atlas",
  run: ({ spec }) => Effect.flatMap(findAtlas(spec), implementWorlds).pipe(Effect.provide(RolloutsLive)),
  render: (result) => lines(`Ready to reset: ${count(result.worlds.length, "world")}.`, renderValidation(result)),
  exitCode: validationExitCode,
})
