import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  {
    name: "config",
    summary: "Print the effective settings and where each came from",
    load: () => import("./config.js"),
  },
]
