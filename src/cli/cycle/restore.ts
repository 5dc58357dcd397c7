import * as Effect from "effect/Effect"
import { restore } from "../../services/cycle/restore.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"

export default command({
  parameters: { name: argument("name", "A buried item, or the path of its folder in the graveyard") },
  example: "cortex restore json-parse-guard",
  run: ({ name }) => Effect.flatMap(openProject(), (project) => restore(project, name)),
  render: ({ location, name }) => `restored ${name} to ${location}`,
})
