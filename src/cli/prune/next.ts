import { nextItem } from "../../services/prune/oneByOne.js"
import { withVerdicts } from "../cycle/acting.js"
import { command } from "../framework/command.js"

export default command({
  parameters: {},
  example: "cortex prune next",
  run: () => withVerdicts(nextItem),
  render: (next) => next.command,
  exitCode: ({ item }) => (item === null ? 3 : 0),
  usageExitCode: 2,
})
