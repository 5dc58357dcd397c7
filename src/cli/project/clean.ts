import * as Effect from "effect/Effect"
import { count } from "../../domain/wording.js"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { clean } from "../../services/project/clean.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { toggle } from "../framework/flags.js"
import { lines } from "../framework/text.js"

export default command({
  parameters: { runs: toggle("runs", "Also delete past results and the Jev log") },
  example: "cortex clean",
  run: (options) =>
    Effect.flatMap(openProject(), (project) => clean(project, options)).pipe(Effect.provide(RolloutsLive)),
  render: ({ bytes, inUse, results, snapshots, workspaces }, { runs }) =>
    lines(
      `Removed ${count(snapshots, "snapshot")} (${Math.round(bytes / 2 ** 20)} MB) and ${count(workspaces, "workspace")}.`,
      inUse > 0 && `Left ${inUse} more that a running command is using.`,
      runs && `Deleted the results of ${count(results, "experiment")}.`,
    ),
})
