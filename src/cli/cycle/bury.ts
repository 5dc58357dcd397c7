import * as Args from "@effect/cli/Args"
import { bury } from "../../services/cycle/bury.js"
import { candidateName } from "../framework/candidate.js"
import { command } from "../framework/command.js"
import { argument, choice, text } from "../framework/flags.js"
import { force, renderMoves, withVerdicts } from "./acting.js"

const name = Args.map(argument("name", "A candidate, or a live skill or rule"), candidateName)

export default command({
  parameters: {
    name,
    from: choice("from", ["candidate", "live"], "Needed only when both have the name"),
    why: text("why", "For BURIED.md; the verdict's reason by default"),
    force,
  },
  example: "cortex bury verify-before-done --from candidate",
  run: (options) => withVerdicts((project) => bury(project, options)),
  render: renderMoves,
})
