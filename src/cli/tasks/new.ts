import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { openProject } from "../../services/project/openProject.js"
import { newTask } from "../../services/tasks/newTask.js"
import { command } from "../framework/command.js"
import { requiredText, text } from "../framework/flags.js"
import { lines } from "../framework/text.js"

export default command({
  parameters: {
    base: requiredText("base", "The broken commit, which the fix started from"),
    head: text("head", "The fix's last commit; without it, the working tree"),
    title: text("title", "One line that names the task"),
  },
  example: 'cortex task new --base HEAD~1 --title "Round tax to whole cents"',
  run: (options) => Effect.flatMap(openProject(), (project) => newTask(project, options)),
  render: ({ id, files }) =>
    lines(
      `.evolve/tasks/${id}`,
      `fix.patch changes ${count(files.length, "file")}: ${files.slice(0, 20).join(", ")}${files.length > 20 ? ", …" : ""}`,
      "Next: write prompt.txt and check.sh in that folder, then run `cortex preflight`.",
    ),
})
