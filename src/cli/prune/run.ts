import * as Effect from "effect/Effect"
import { isOpen } from "../../domain/prune/Plan.js"
import { openProject } from "../../services/project/openProject.js"
import { runPass, startPass } from "../../services/prune/runPass.js"
import { command } from "../framework/command.js"
import { amount, parallel, toggle } from "../framework/flags.js"
import { lines } from "../framework/text.js"
import { queue, withExecutor } from "../queue/withExecutor.js"
import { renderPass } from "./render.js"

export default command({
  parameters: {
    budgetUsd: amount("budget-usd", "The most dollars to spend"),
    parallel,
    detach: toggle("detach", "Run in the background, outliving this terminal"),
    queue,
  },
  example: "cortex prune run --detach",
  run: (options) =>
    Effect.gen(function* () {
      const project = yield* openProject()
      return options.detach ? yield* startPass(project, options) : yield* runPass(project, options)
    }).pipe(withExecutor(options.queue)),
  render: (outcome) =>
    "pid" in outcome
      ? lines(
          `Running in the background as process ${outcome.pid}.`,
          `progress  ${outcome.log}`,
          "outcome   cortex prune status",
        )
      : renderPass(outcome),
  exitCode: (outcome) => ("items" in outcome && outcome.items?.some(isOpen) ? 3 : 0),
  usageExitCode: 2,
})
