import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  { name: "report", summary: "Write the results as a web page, Markdown or JUnit", load: () => import("./report.js") },
  { name: "show", summary: "List an experiment's rollouts, or say why one failed", load: () => import("./show.js") },
]
