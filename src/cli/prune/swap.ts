import { settleSwap } from "../../services/prune/swap.js"
import { renderMoves, withVerdicts } from "../cycle/acting.js"
import { candidateArgument } from "../framework/candidate.js"
import { command } from "../framework/command.js"

export default command({
  parameters: { name: candidateArgument("A candidate that was measured with --replace") },
  example: "cortex prune swap merged",
  run: ({ name }) => withVerdicts((project) => settleSwap(project, name)),
  render: renderMoves,
  usageExitCode: 2,
})
