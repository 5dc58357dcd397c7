import { settleSwap } from "../../services/prune/swap.js"
import { renderMoves, withVerdicts } from "../cycle/acting.js"
import { command } from "../framework/command.js"
import { argument } from "../framework/flags.js"

export default command({
  parameters: { name: argument("candidate", "A candidate that was measured with --replace") },
  example: "cortex prune swap merged",
  run: ({ name }) => withVerdicts((project) => settleSwap(project, name)),
  render: renderMoves,
  usageExitCode: 2,
})
