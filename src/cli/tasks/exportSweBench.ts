import * as Effect from "effect/Effect"
import { exportSweBench } from "../../services/interchange/exportSweBench.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { requiredText, words } from "../framework/flags.js"
import { exitOnRefusal, renderExport } from "./transfer.js"

export default command({
  parameters: { out: requiredText("out", "The file to create"), tasks: words("tasks", "Only these tasks") },
  example: "cortex export swebench --out ../tasks.jsonl",
  run: (options) => Effect.flatMap(openProject(), (project) => exportSweBench(project, options)),
  render: renderExport("task"),
  exitCode: exitOnRefusal,
})
