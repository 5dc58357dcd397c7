import { listings as cycle, setUp } from "./cycle/listings.js"
import { listings as evidence } from "./evidence/listings.js"
import { listings as evolve } from "./evolve/listings.js"
import type { Listing } from "./framework/Listing.js"
import { listings as judge } from "./judge/listings.js"
import { listings as project } from "./project/listings.js"
import { listings as queue } from "./queue/listings.js"
import { listings as routing } from "./routing/listings.js"
import { listings as tasks } from "./tasks/listings.js"

/** The commands that need no charts, scenarios or JSON Schemas. Without that code, their bundle starts sooner. */
export const everyday: ReadonlyArray<Listing> = [
  setUp,
  project,
  tasks,
  evolve,
  queue,
  routing,
  evidence,
  cycle,
  judge,
].flat()
