import { promote } from "../../services/cycle/promote.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"
import { force, renderMoves, withVerdicts } from "./acting.js"

export default command({
  parameters: { name: argument("candidate", "A folder of .evolve/candidate"), force },
  example: "cortex promote verify-before-done",
  run: (options) => withVerdicts((project) => promote(project, options)),
  render: renderMoves,
})
