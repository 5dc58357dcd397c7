import { cancelPlan } from "../../services/prune/pass.js"
import { command } from "../framework/command.js"
import { passStep } from "./render.js"

export default command({
  parameters: {},
  example: "cortex prune cancel",
  ...passStep((project) => cancelPlan(project)),
})
