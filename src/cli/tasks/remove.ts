import * as Effect from "effect/Effect"
import { openProject } from "../../services/project/openProject.js"
import { removeTask } from "../../services/tasks/removeTask.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"

export default command({
  parameters: { id: argument("id", "The task's number") },
  example: "cortex task remove 07",
  run: ({ id }) => Effect.flatMap(openProject(), (project) => removeTask(project, id)),
  render: ({ id, moved_to }) => `Removed task ${id}. Its folder is now ${moved_to}; move it back to undo this.`,
})
