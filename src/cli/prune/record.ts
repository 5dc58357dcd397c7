import { recordItem } from "../../services/prune/oneByOne.js"
import { withVerdicts } from "../cycle/acting.js"
import { command } from "../framework/command.js"
import { argument, optionalArgument } from "../framework/flags.js"

export default command({
  parameters: {
    name: argument("item", "An item of the plan"),
    verdict: optionalArgument("verdict", "ACCEPT, REJECT, UNMEASURED or RERUN; refused unless it is the recorded one"),
  },
  example: "cortex prune record old-guard REJECT",
  run: ({ name, verdict }) => withVerdicts((project) => recordItem(project, { name, verdict: verdict?.toUpperCase() })),
  render: ({ name, next, verdict }) => `${name}: ${verdict}. ${next}`,
  usageExitCode: 2,
})
