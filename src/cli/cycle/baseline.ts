import * as Effect from "effect/Effect"
import { knownModel } from "../../domain/cycle/Baseline.js"
import { count } from "../../domain/wording.js"
import { writeBaseline } from "../../services/cycle/writeBaseline.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { text } from "../framework/flags.js"

export default command({
  parameters: { model: text("model", "The model that ran, if baseline.model was not pinned") },
  example: "cortex baseline",
  run: (options) => Effect.flatMap(openProject(), (project) => writeBaseline(project, options)),
  render: ({ failing, live, model, scores }) =>
    `baseline: ${count(Object.keys(live).length, "task")} on ${knownModel(model) ?? "the agent's default model"}, from ${scores.file}; failing: ${failing.join(" ") || "none"}`,
})
