import * as Effect from "effect/Effect"
import { openProject } from "../../services/project/openProject.js"
import { estimateSweep } from "../../services/prune/estimate.js"
import { command } from "../framework/command.js"
import { whole, words } from "../framework/flags.js"
import { lines } from "../framework/text.js"
import { describeEstimate } from "./render.js"

export default command({
  parameters: { tasks: words("tasks", "Task ids; all by default"), k: whole("k", "Rollouts for each task and arm") },
  example: 'cortex prune estimate --tasks "02 04"',
  run: (options) => Effect.flatMap(openProject(), (project) => estimateSweep(project, options)),
  render: (estimate) => lines(describeEstimate(estimate), `basis: ${estimate.basis}`),
  usageExitCode: 2,
})
