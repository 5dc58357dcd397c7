import * as Effect from "effect/Effect"
import { exportAtif } from "../../services/interchange/exportAtif.js"
import { openProject } from "../../services/project/openProject.js"
import { namedResults } from "../evolve/locateResults.js"
import { command } from "../framework/command.js"
import { optionalArgument, requiredText } from "../framework/flags.js"
import { exitOnRefusal, renderExport } from "./transfer.js"

export default command({
  parameters: {
    results: optionalArgument("results", "A results file; the newest by default"),
    out: requiredText("out", "The folder to create"),
  },
  example: "cortex export atif --out ../trajectories",
  run: (options) =>
    Effect.flatMap(Effect.all([openProject(), namedResults(options.results)]), ([project, results]) =>
      exportAtif(project, { ...options, results }),
    ),
  render: renderExport("rollout"),
  exitCode: exitOnRefusal,
})
