#!/usr/bin/env node
// Kept free of Effect, so that help and the version answer at once. Built as CommonJS, which Node starts sooner.
import { catalogue, findListing, programFor, sections } from "./catalogue.js"
import { loadCompiled, manifest } from "./framework/compiled.js"
import { groupOf, groupOverview, overview } from "./framework/overview.js"
import type { Program } from "./framework/start.js"

const typed = process.argv.slice(2)
const args =
  typed[0] === "help" ? [...typed.slice(1), "--help"] : typed[0] === "--json" ? [...typed.slice(1), "--json"] : typed
const listing = findListing(args)
const group = catalogue.filter((entry) => groupOf(entry) === args[0])
const asksForHelp = (rest: ReadonlyArray<string>) => rest.every((arg) => arg === "--help" || arg === "-h")

// A closed pipe, as in `cortex skills | head`, is the reader's choice.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})

if (asksForHelp(args)) {
  console.log(overview(sections))
} else if (args[0] === "--version" || args[0] === "-V") {
  console.log((require(manifest) as { version: string }).version)
} else if (listing === undefined && group.length > 0 && asksForHelp(args.slice(1))) {
  console.log(groupOverview(args[0] ?? "", group))
} else {
  const { exports, remember } = loadCompiled(programFor(listing), listing?.name ?? "unknown")
  // Node takes a promise that can no longer settle for success.
  process.exitCode = 1
  const names = catalogue.map(({ name }) => name)
  void (exports as { run: Program }).run(listing?.name, args, names).then((exitCode) => {
    process.exitCode = exitCode
    // Help and refusals stop short of most of a command's code.
    if (exitCode === 0 && !args.some((arg) => asksForHelp([arg]))) remember()
  })
}
