import * as Effect from "effect/Effect"
import { dollars } from "../../domain/wording.js"
import { evolve } from "../../services/cycle/evolve.js"
import { openProject } from "../../services/project/openProject.js"
import { renderScore } from "../evolve/renderScore.js"
import { command } from "../framework/command.js"
import { amount, parallel, toggle, whole } from "../framework/flags.js"
import { lines } from "../framework/text.js"
import { queue, withExecutor } from "../queue/withExecutor.js"
import { STOP_ADVICE } from "./wording.js"

export default command({
  parameters: {
    promote: toggle("promote", "Make a kept candidate live"),
    force: toggle("force", "Start a cycle although the barren limit is reached"),
    maxRuns: whole("max-runs", "The most rollouts to spend"),
    budgetUsd: amount("budget-usd", "The most dollars to spend, the draft included"),
    parallel,
    queue,
  },
  example: "cortex evolve --promote --budget-usd 10",
  run: (options) =>
    Effect.flatMap(openProject(), (project) => evolve(project, options)).pipe(withExecutor(options.queue)),
  render: ({ action, candidate, draft_cost_usd, outcome, score, stop }) =>
    lines(
      // The last line says what was done, in place of the score's advice.
      score && renderScore(score).replace(/\nnext .*$/, ""),
      draft_cost_usd !== null && `draft   ${dollars(draft_cost_usd)}`,
      `${[outcome, candidate].filter(Boolean).join(" ")}: ${action}`,
      stop && STOP_ADVICE,
    ),
  exitCode: ({ outcome, stop }) => {
    if (stop) return 2
    return ["KEEP", "KILL", "BARREN"].includes(outcome) ? 0 : 3
  },
})
