import * as Effect from "effect/Effect"
import { jevSettings } from "../../services/judge/jevSettings.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { settingsTable } from "../project/settingsTable.js"

export default command({
  parameters: {},
  example: "cortex jev config",
  run: () =>
    Effect.map(Effect.flatMap(openProject(), jevSettings), ({ rows, warnings }) => ({ settings: rows, warnings })),
  render: settingsTable,
})
