import { listings as cycle, setUp } from "./cycle/listings.js"
import { listings as emulator } from "./emulator/listings.js"
import { everyday } from "./everyday.js"
import { listings as evidence } from "./evidence/listings.js"
import { listings as evolve } from "./evolve/listings.js"
import type { Listing } from "./framework/Listing.js"
import { listings as judge } from "./judge/listings.js"
import { listings as project } from "./project/listings.js"
import { listings as queue } from "./queue/listings.js"
import { listings as report } from "./report/listings.js"
import { listings as routing } from "./routing/listings.js"
import { listings as tasks } from "./tasks/listings.js"
import { listings as trajectory } from "./trajectory/listings.js"

const schema: Listing = {
  name: "schema",
  summary: "Print the JSON Schema of a file that you edit",
  load: () => import("./project/schema.js"),
}

const completions: Listing = {
  name: "completions",
  summary: "Print a completion script for your shell",
  load: async () => ({ default: (await import("./project/completions.js")).completionsOf(catalogue) }),
}

/** Every command, under the heading that help gives it. */
export const sections: Readonly<Record<string, ReadonlyArray<Listing>>> = {
  "Set up": [...setUp, ...project, schema, completions],
  Tasks: tasks,
  Measure: [...evolve, ...report, ...queue],
  Inspect: [...routing, ...evidence],
  "The loop": [...cycle, ...judge],
  Scenarios: [...trajectory, ...emulator],
}

export const catalogue: ReadonlyArray<Listing> = Object.values(sections).flat()

/** The command with the longest name that the arguments start with. */
export const findListing = (args: ReadonlyArray<string>): Listing | undefined =>
  catalogue
    .filter(({ name }) => name.split(" ").every((word, index) => args[index] === word))
    .toSorted((left, right) => right.name.length - left.name.length)[0]

/** The smallest of `programs/` that holds a command. */
export const programFor = (listing: Listing | undefined): string =>
  listing === undefined || everyday.includes(listing) ? "everyday" : report.includes(listing) ? "reports" : "whole"
