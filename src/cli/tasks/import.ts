import * as Effect from "effect/Effect"
import { importTasks } from "../../services/interchange/importTasks.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { argument, text } from "../framework/flags.js"
import { lines } from "../framework/text.js"
import { exitOnRefusal, refusalLines } from "./transfer.js"

export default command({
  parameters: {
    source: argument("source", "A SWE-bench file, a Harbor task folder, or a folder of those"),
    command: text("command", "SWE-bench: the test command, in which {tests} stands for the tests' names"),
    base: text("base", "Harbor: the commit that holds what the task's image holds"),
  },
  example: "cortex import ../tasks.jsonl",
  run: (options) => Effect.flatMap(openProject(), (project) => importTasks(project, options)),
  render: ({ imported, refused }) =>
    lines(
      ...imported.map(({ name, id, existed }) => `${name} is ${existed ? "already" : "now"} task ${id}`),
      ...refusalLines(refused),
      imported.some(({ existed }) => !existed) && "Next: read each check.sh, since `cortex preflight` runs it.",
    ),
  exitCode: exitOnRefusal,
})
