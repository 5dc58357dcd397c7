import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  {
    name: "config",
    summary: "Print the effective settings and where each came from",
    load: () => import("./config.js"),
  },
  { name: "doctor", summary: "Check that this machine can run an experiment", load: () => import("./doctor.js") },
  { name: "clean", summary: "Free cached snapshots and stale workspaces", load: () => import("./clean.js") },
  { name: "demo", summary: "See three verdicts on a small repository, with no key", load: () => import("./demo.js") },
]
