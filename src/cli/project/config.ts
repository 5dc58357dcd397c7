import * as Effect from "effect/Effect"
import { describeSettings } from "../../services/project/describeSettings.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { toggle } from "../framework/flags.js"
import { settingsTable } from "./settingsTable.js"

export default command({
  parameters: { check: toggle("check", "Only say whether config.yaml is valid") },
  example: "cortex config --check",
  run: () => Effect.flatMap(openProject(), describeSettings),
  render: (described, { check }) => (check ? "valid" : settingsTable(described)),
})
