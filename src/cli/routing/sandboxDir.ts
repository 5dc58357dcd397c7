import * as Effect from "effect/Effect"
import { sandboxFolder } from "../../domain/settings/sandboxRoot.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"

export default command({
  parameters: {},
  example: "cortex harness sandbox-dir",
  run: () => Effect.map(openProject(), ({ root, settings }) => ({ path: sandboxFolder(settings.environment.sandbox_root, root) })),
  render: ({ path }) => path,
})
