import * as Effect from "effect/Effect"
import { addLesson } from "../../services/cycle/addLesson.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { argument, words } from "../framework/flags.js"

export default command({
  parameters: {
    mistake: argument("mistake", "What the agent did"),
    correction: argument("correction", "What it should have done"),
    tasks: words("task", "The task that was harvested from the same session"),
  },
  example: 'cortex lesson "reported done with a red test" "run the test first" --task 07',
  run: (lesson) => Effect.flatMap(openProject(), (project) => addLesson(project, lesson)),
  render: ({ line }) => line,
})
