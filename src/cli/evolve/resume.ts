import { resolve } from "node:path"
import { planResumption } from "../../services/evolve/resume.js"
import { command } from "../framework/command.js"
import { optionalArgument } from "../framework/flags.js"
import { experiment, runFlags, runPlan } from "./runPlan.js"

export default command({
  parameters: { file: optionalArgument("file", "A results file; the newest unfinished one by default"), ...runFlags },
  example: "cortex resume --max-runs 120",
  run: (values) =>
    runPlan(values, (project) => planResumption(project, { ...values, file: values.file && resolve(values.file) })),
  ...experiment,
})
