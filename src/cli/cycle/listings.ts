import type { Listing } from "../framework/Listing.js"

export const setUp: ReadonlyArray<Listing> = [
  { name: "init", summary: "Set up .evolve/ and the slash commands, or upgrade them", load: () => import("./init.js") },
]

export const listings: ReadonlyArray<Listing> = [
  { name: "lesson", summary: "Record one correction in lessons.md", load: () => import("./lesson.js") },
]
