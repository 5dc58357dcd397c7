import * as Effect from "effect/Effect"
import { harnessHash } from "../../domain/routing/Item.js"
import { liveHarness } from "../../services/project/liveHarness.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"

export default command({
  parameters: {},
  example: "cortex harness hash",
  run: () =>
    Effect.map(Effect.flatMap(openProject(), liveHarness), ({ files }) => ({ hash: harnessHash(files), hash_v: 2 })),
  render: ({ hash }) => hash,
})
