import * as Effect from "effect/Effect"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { carryOutRequest } from "../../services/emulator/request.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"
import { spending } from "./parameters.js"
import { renderMutations, renderReports, renderValidation, validationExitCode } from "./render.js"

export default command({
  parameters: { file: argument("file", "A YAML file with an emulator_request"), ...spending },
  example: "cortex emulator request request.yaml",
  run: (options) => carryOutRequest(options.file, options).pipe(Effect.provide(RolloutsLive)),
  render: ({ mode, result }) => {
    if (mode === "design" || mode === "implement") return renderValidation(result)
    return mode === "mutate" ? renderMutations(result) : renderReports(result)
  },
  json: ({ result }) => result,
  exitCode: ({ result }) => ("valid" in result ? validationExitCode(result) : 0),
})
