import * as Effect from "effect/Effect"
import { planResumption } from "../../services/evolve/resume.js"
import { command } from "../framework/command.js"
import { optionalArgument } from "../framework/flags.js"
import { namedResults } from "./locateResults.js"
import { experiment, runFlags, runPlan } from "./runPlan.js"

export default command({
  parameters: { file: optionalArgument("file", "A results file; the newest unfinished one by default"), ...runFlags },
  example: "cortex resume --max-runs 120",
  run: (values) =>
    runPlan(values, (project) =>
      Effect.flatMap(namedResults(values.file), (file) => planResumption(project, { ...values, file })),
    ),
  ...experiment,
})
