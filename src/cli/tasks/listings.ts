import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  { name: "mine", summary: "Turn this repository's history into proven tasks", load: () => import("./mine.js") },
  { name: "task new", summary: "Start a task from a fix that you made", load: () => import("./new.js") },
  { name: "task list", summary: "List the tasks with their health and passes", load: () => import("./list.js") },
  { name: "task show", summary: "Show a task's prompt, grading and pass history", load: () => import("./show.js") },
  { name: "task remove", summary: "Take a task out of the suite", load: () => import("./remove.js") },
  {
    name: "preflight",
    summary: "Prove that each task fails before its fix and passes after it",
    load: () => import("./preflight.js"),
  },
  { name: "import", summary: "Read tasks from SWE-bench JSONL or Harbor folders", load: () => import("./import.js") },
  { name: "export swebench", summary: "Write tasks as SWE-bench JSONL", load: () => import("./exportSweBench.js") },
  { name: "export harbor", summary: "Write tasks as Harbor folders", load: () => import("./exportHarbor.js") },
  { name: "export atif", summary: "Write an experiment's rollouts as ATIF", load: () => import("./exportAtif.js") },
]
