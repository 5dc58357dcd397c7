import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  {
    name: "harvest",
    summary: "Propose tasks and lessons from your past sessions",
    load: () => import("./harvest.js"),
  },
  { name: "usage", summary: "Show how your sessions used each skill and rule", load: () => import("./usage.js") },
  { name: "themes", summary: "Count which problem recurs most in your lessons", load: () => import("./themes.js") },
  {
    name: "harness transcripts",
    summary: "List this repository's recent transcripts",
    load: () => import("./transcripts.js"),
  },
]
