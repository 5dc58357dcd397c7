import { findPhase } from "../../services/cycle/findPhase.js"
import { command } from "../framework/command.js"
import { lines } from "../framework/text.js"
import { withVerdicts } from "./acting.js"

export default command({
  parameters: {},
  example: "cortex phase",
  run: () => withVerdicts(findPhase),
  render: ({ file, message, next, phase }) =>
    lines(`phase ${phase}: ${message}`, file && `results: ${file}`, next && `next: ${next}`),
  exitCode: ({ phase }) => (phase === "error" ? 1 : 0),
})
