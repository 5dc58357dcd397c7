import * as Effect from "effect/Effect"
import { openProject } from "../../services/project/openProject.js"
import { listTasks } from "../../services/tasks/listTasks.js"
import { command } from "../framework/command.js"
import { table } from "../framework/text.js"

export default command({
  parameters: {},
  example: "cortex task list",
  run: () => Effect.flatMap(openProject(), listTasks),
  render: ({ tasks }) =>
    tasks.length === 0
      ? "There are no tasks. `cortex mine` makes some from this repository's history."
      : table([
          ["TASK", "HEALTH", "PASSED", "TITLE"],
          ...tasks.map(({ id, health, passes, runs, title }) => [
            id,
            health,
            runs === 0 ? "-" : `${passes}/${runs}`,
            title,
          ]),
        ]),
})
