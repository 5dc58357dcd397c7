import * as Effect from "effect/Effect"
import { storageRoot } from "../../layers/workspace/storageRoot.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"

export default command({
  parameters: {},
  example: "cortex harness sandbox-dir",
  run: () =>
    openProject().pipe(
      Effect.flatMap(({ settings }) => storageRoot(settings.environment.sandbox_root)),
      Effect.map((path) => ({ path })),
    ),
  render: ({ path }) => path,
})
