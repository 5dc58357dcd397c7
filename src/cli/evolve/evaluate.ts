import * as Args from "@effect/cli/Args"
import { planEvaluation } from "../../services/evolve/evaluate.js"
import { candidateArgument } from "../framework/candidate.js"
import { command } from "../framework/command.js"
import { words } from "../framework/flags.js"
import { experiment, runFlags, runPlan } from "./runPlan.js"

export default command({
  parameters: {
    candidates: Args.repeated(candidateArgument("Folders of .evolve/candidate; several share a base arm")),
    replace: words("replace", "Live skills or rules to remove, or to swap for the candidate"),
    theme: words("theme", "Tasks that the candidate should help; searched for by default"),
    tasks: words("tasks", "Task ids; all by default"),
    ...runFlags,
  },
  example: 'cortex evaluate verify-before-done --theme "02 04" --budget-usd 5',
  run: (values) => runPlan(values, (project) => planEvaluation(project, values)),
  ...experiment,
})
