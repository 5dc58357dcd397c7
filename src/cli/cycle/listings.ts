import type { Listing } from "../framework/Listing.js"

export const setUp: ReadonlyArray<Listing> = [
  { name: "init", summary: "Set up .evolve/ and the slash commands, or upgrade them", load: () => import("./init.js") },
]

export const listings: ReadonlyArray<Listing> = [
  {
    name: "status",
    summary: "Tasks, lessons, items, baseline and the last cycle at a glance",
    load: () => import("./status.js"),
  },
  { name: "lesson", summary: "Record one correction in lessons.md", load: () => import("./lesson.js") },
  {
    name: "evolve",
    summary: "Run one whole cycle unattended: draft, measure, decide",
    load: () => import("./evolve.js"),
  },
  { name: "phase", summary: "Say where the cycle stands and what comes next", load: () => import("./phase.js") },
  { name: "promote", summary: "Make a kept candidate live", load: () => import("./promote.js") },
  {
    name: "bury",
    summary: "Move a killed candidate or an accepted removal to the graveyard",
    load: () => import("./bury.js"),
  },
  { name: "restore", summary: "Bring an item back from the graveyard", load: () => import("./restore.js") },
  {
    name: "cycle",
    summary: "Record a cycle in the journal, and count the barren streak",
    load: () => import("./cycle.js"),
  },
  { name: "journal", summary: "Record a change that needed no measurement", load: () => import("./journal.js") },
  { name: "baseline", summary: "Freeze the live harness's pass rates", load: () => import("./baseline.js") },
  { name: "prune plan", summary: "Propose which items to test, with the cost", load: () => import("../prune/plan.js") },
  { name: "prune approve", summary: "Allow the proposed plan to spend", load: () => import("../prune/approve.js") },
  { name: "prune cancel", summary: "Drop the plan", load: () => import("../prune/cancel.js") },
  { name: "prune run", summary: "Carry out the approved plan by group testing", load: () => import("../prune/run.js") },
  {
    name: "prune next",
    summary: "Give the command for the next item, to go one by one",
    load: () => import("../prune/next.js"),
  },
  { name: "prune record", summary: "Mark an item with its verdict", load: () => import("../prune/record.js") },
  { name: "prune finish", summary: "Close the pass and remember its model", load: () => import("../prune/finish.js") },
  {
    name: "prune status",
    summary: "Show the plan, its progress and its cost",
    load: () => import("../prune/status.js"),
  },
  { name: "prune estimate", summary: "Estimate one confirm sweep", load: () => import("../prune/estimate.js") },
  {
    name: "prune swap",
    summary: "Carry out the verdict on a narrowing or a merge",
    load: () => import("../prune/swap.js"),
  },
]
