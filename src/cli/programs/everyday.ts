import { everyday } from "../everyday.js"
import { programOf } from "../framework/start.js"

export const run = programOf(everyday)
