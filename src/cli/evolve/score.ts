import * as Effect from "effect/Effect"
import { scoreResults } from "../../services/evolve/scoreResults.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { optionalArgument } from "../framework/flags.js"
import { requiredExitCode } from "../framework/require.js"
import { namedResults } from "./locateResults.js"
import { requireVerdict } from "./verdicts.js"

export default command({
  parameters: { file: optionalArgument("file", "A results file; the newest by default"), require: requireVerdict },
  example: "cortex score | jq .verdict",
  run: ({ file }) => Effect.flatMap(Effect.all([openProject(), namedResults(file)]), (found) => scoreResults(...found)),
  exitCode: ({ verdict }, flags) => requiredExitCode(verdict, flags.require),
})
