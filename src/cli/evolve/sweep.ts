import { planSweep } from "../../services/evolve/sweep.js"
import { candidateOption } from "../framework/candidate.js"
import { command } from "../framework/command.js"
import { choice, whole, words } from "../framework/flags.js"
import { experiment, runFlags, runPlan } from "./runPlan.js"

export default command({
  parameters: {
    candidate: candidateOption("The skill or rule in .evolve/candidate to add"),
    replace: words("replace", "Live skills or rules to take out"),
    phase: choice("phase", ["screen", "confirm", "recheck"], "Which gates apply; confirm by default"),
    tasks: words("tasks", "Task ids; all by default"),
    k: whole("k", "Rollouts for each task and arm"),
    ...runFlags,
  },
  example: 'cortex sweep --candidate verify-before-done --tasks "02 04" --phase screen',
  refusalLabel: "sweep: REFUSED",
  run: (values) => runPlan(values, (project) => planSweep(project, values)),
  ...experiment,
})
