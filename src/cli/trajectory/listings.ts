import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  {
    name: "trajectory validate",
    summary: "Check a scenario's manifest and fixture, running nothing",
    load: () => import("./validate.js"),
  },
  {
    name: "trajectory run",
    summary: "Run a scenario's arms and judge them with its oracles",
    load: () => import("./run.js"),
  },
  {
    name: "trajectory digest",
    summary: "Print the tree digest that pins a fixture",
    load: () => import("./digest.js"),
  },
]
