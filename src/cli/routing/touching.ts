import * as Effect from "effect/Effect"
import { openProject } from "../../services/project/openProject.js"
import { touching } from "../../services/routing/touching.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"

export default command({
  parameters: { patch: argument("patch", "A task's fix.patch, or any other patch file") },
  example: "cortex harness touching .evolve/tasks/07/fix.patch",
  run: ({ patch }) => Effect.flatMap(openProject(), (project) => touching(project, patch)),
  render: ({ items }) => `area: ${items.map(({ name }) => name).join(" ") || "none"}`,
})
