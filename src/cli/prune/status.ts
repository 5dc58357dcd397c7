import * as Effect from "effect/Effect"
import { command } from "../framework/command.js"
import { passStep } from "./render.js"

export default command({ parameters: {}, example: "cortex prune status", ...passStep(() => Effect.void) })
