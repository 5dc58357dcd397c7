import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  {
    name: "skills",
    summary: "Check every skill and rule, and print when each loads",
    load: () => import("./skills.js"),
  },
]
