import { programOf } from "../framework/start.js"
import { listings } from "../report/listings.js"

export const run = programOf(listings)
