import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  { name: "worker", summary: "Run rollouts for other machines, from a queue", load: () => import("./worker.js") },
]
