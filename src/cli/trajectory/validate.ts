import { validateScenario } from "../../services/trajectory/openScenario.js"
import { command } from "../framework/command.js"
import { requiredText } from "../framework/flags.js"

export default command({
  parameters: { manifest: requiredText("manifest", "The scenario's YAML file") },
  example: "cortex trajectory validate --manifest scenario.yaml",
  run: ({ manifest }) => validateScenario(manifest),
})
