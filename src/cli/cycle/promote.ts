import { promote } from "../../services/cycle/promote.js"
import { candidateArgument } from "../framework/candidate.js"
import { command } from "../framework/command.js"
import { force, renderMoves, withVerdicts } from "./acting.js"

export default command({
  parameters: { name: candidateArgument("A folder of .evolve/candidate"), force },
  example: "cortex promote verify-before-done",
  run: (options) => withVerdicts((project) => promote(project, options)),
  render: renderMoves,
})
