import { approvePlan } from "../../services/prune/pass.js"
import { command } from "../framework/command.js"
import { passStep } from "./render.js"

export default command({
  parameters: {},
  example: "cortex prune approve",
  ...passStep((project) => approvePlan(project)),
})
