import * as Effect from "effect/Effect"
import { pathsOf, splitPatch } from "../../domain/tasks/patch.js"
import { openProject } from "../../services/project/openProject.js"
import { fixPatch } from "../../services/tasks/fixPatch.js"
import { command } from "../framework/command.js"
import { requiredText, text } from "../framework/flags.js"

export default command({
  parameters: {
    base: requiredText("base", "The commit that still has the fault"),
    head: text("head", "The commit that has the fix; by default, the working tree"),
  },
  example: "cortex harness fixpatch --base HEAD",
  run: (range) => Effect.flatMap(openProject(), (project) => fixPatch(project, range)),
  render: (patch) => patch,
  json: (patch) => ({ files: pathsOf(splitPatch(patch)), patch: patch.toString() }),
})
