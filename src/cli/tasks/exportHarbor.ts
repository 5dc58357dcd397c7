import * as Effect from "effect/Effect"
import { exportHarbor } from "../../services/interchange/exportHarbor.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { requiredText, words } from "../framework/flags.js"
import { exitOnRefusal, renderExport } from "./transfer.js"

export default command({
  parameters: { out: requiredText("out", "The folder to create"), tasks: words("tasks", "Only these tasks") },
  example: "cortex export harbor --out ../harbor-tasks",
  run: (options) => Effect.flatMap(openProject(), (project) => exportHarbor(project, options)),
  render: renderExport("task"),
  exitCode: exitOnRefusal,
})
