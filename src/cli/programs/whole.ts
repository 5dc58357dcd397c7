// The bundle with every command, for those that no smaller one holds.
import { catalogue } from "../catalogue.js"
import { programOf } from "../framework/start.js"

export const run = programOf(catalogue)
