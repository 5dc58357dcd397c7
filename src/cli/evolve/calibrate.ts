import { planCalibration } from "../../services/evolve/calibrate.js"
import { command } from "../framework/command.js"
import { whole, words } from "../framework/flags.js"
import { experiment, runFlags, runPlan } from "./runPlan.js"

export default command({
  parameters: {
    tasks: words("tasks", "Task ids; all by default"),
    k: whole("k", "Rollouts for each task and arm"),
    ...runFlags,
  },
  example: "cortex calibrate --k 2",
  run: (values) => runPlan(values, (project) => planCalibration(project, values)),
  ...experiment,
})
