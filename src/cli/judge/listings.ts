import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  { name: "jev doctor", summary: "Check that the optional judge answers", load: () => import("./doctor.js") },
  {
    name: "jev status",
    summary: "Show whether the judge is on, and what it was asked",
    load: () => import("./status.js"),
  },
  {
    name: "jev config",
    summary: "Print the judge's settings and where each came from",
    load: () => import("./config.js"),
  },
  { name: "jev tier", summary: "Ask where the remedy for a theme belongs", load: () => import("./tier.js") },
  { name: "jev models", summary: "List the models that the endpoint offers", load: () => import("./models.js") },
  { name: "jev harvest", summary: "Ask whether a session is worth harvesting", load: () => import("./harvest.js") },
]
