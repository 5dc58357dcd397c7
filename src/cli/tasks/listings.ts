import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  { name: "task new", summary: "Start a task from a fix that you made", load: () => import("./new.js") },
]
