import { finishPass } from "../../services/prune/pass.js"
import { command } from "../framework/command.js"
import { passStep } from "./render.js"

export default command({
  parameters: {},
  example: "cortex prune finish",
  ...passStep((project) => finishPass(project)),
})
