import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { scoreResults } from "../../services/evolve/scoreResults.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { optionalArgument } from "../framework/flags.js"
import { requiredExitCode } from "../framework/require.js"
import { requireVerdict } from "./verdicts.js"

export default command({
  parameters: { file: optionalArgument("file", "A results file; the newest by default"), require: requireVerdict },
  example: "cortex score | jq .verdict",
  run: ({ file }) => Effect.flatMap(openProject(), (project) => scoreResults(project, file && resolve(file))),
  exitCode: ({ verdict }, flags) => requiredExitCode(verdict, flags.require),
})
