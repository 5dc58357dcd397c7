import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  { name: "evaluate", summary: "Decide whether a skill or rule helps, or can go", load: () => import("./evaluate.js") },
  {
    name: "compare",
    summary: "Compare one factor: a file, the model, or two git refs",
    load: () => import("./compare.js"),
  },
  {
    name: "calibrate",
    summary: "Measure the suite's noise with two identical arms",
    load: () => import("./calibrate.js"),
  },
  { name: "sweep", summary: "Run a fixed design: every task, k times, in both arms", load: () => import("./sweep.js") },
  { name: "resume", summary: "Continue the newest unfinished experiment", load: () => import("./resume.js") },
  { name: "score", summary: "Work out a verdict from a results file, as JSON", load: () => import("./score.js") },
]
