import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = []
