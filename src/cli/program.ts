// The entry of the large bundle, which `main.ts` loads once a command is to run.
import { findListing } from "./catalogue.js"
import { start } from "./framework/start.js"

export const run = (args: ReadonlyArray<string>): Promise<number> => start(findListing(args), args)
