import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  {
    name: "emulator design",
    summary: "Turn corrections, tasks or a written design into an atlas of charts",
    load: () => import("./design.js"),
  },
  {
    name: "emulator confirm",
    summary: "Record that you have reviewed charts, so that they may select",
    load: () => import("./confirm.js"),
  },
  {
    name: "emulator implement",
    summary: "Build an atlas's git worlds and prove that they reset alike",
    load: () => import("./implement.js"),
  },
  {
    name: "emulator validate",
    summary: "Check an atlas's digests, rules and leakage",
    load: () => import("./validate.js"),
  },
  {
    name: "emulator seal",
    summary: "Rewrite an atlas's digests after a deliberate edit",
    load: () => import("./seal.js"),
  },
  { name: "emulator run", summary: "Run one harness on an atlas's charts", load: () => import("./run.js") },
  {
    name: "emulator mutate",
    summary: "Run declared variations of charts and shrink the failures",
    load: () => import("./mutate.js"),
  },
  {
    name: "emulator compare",
    summary: "Compare candidates with the baseline on an atlas, and recommend",
    load: () => import("./compare.js"),
  },
  { name: "emulator export", summary: "Write EER-v1 reports and eligible datasets", load: () => import("./export.js") },
  { name: "emulator request", summary: "Carry out an emulator_request file", load: () => import("./request.js") },
]
