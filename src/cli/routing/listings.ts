import type { Listing } from "../framework/Listing.js"

export const listings: ReadonlyArray<Listing> = [
  {
    name: "skills",
    summary: "Check every skill and rule, and print when each loads",
    load: () => import("./skills.js"),
  },
  { name: "scope", summary: "Show which tasks a skill or rule would load into", load: () => import("./scope.js") },
  {
    name: "harness touching",
    summary: "Name the skills and rules that cover a patch's files",
    load: () => import("./touching.js"),
  },
  {
    name: "harness fixpatch",
    summary: "Print a fix as a patch, new files included",
    load: () => import("./fixpatch.js"),
  },
  { name: "harness hash", summary: "Print the fingerprint of the live harness", load: () => import("./hash.js") },
  {
    name: "harness sandbox-dir",
    summary: "Print the folder of snapshots and workspaces",
    load: () => import("./sandboxDir.js"),
  },
]
