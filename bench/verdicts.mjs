// What a verdict costs and how often it is wrong, in seeded simulations. Needs `npm run build`.
//   node bench/verdicts.mjs [study...] [--scale 10] [--worlds path/to/worlds.mjs]
// --scale multiplies the trials. --worlds swaps in another generator: see `outsideMix` in verdicts/worlds.mjs.
import { pathToFileURL } from "node:url"
import { parseArgs } from "node:util"
import * as Studies from "./verdicts/studies.mjs"
import { outsideMix, ownMix } from "./verdicts/worlds.mjs"

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: { type: "string", default: "1" }, worlds: { type: "string" } },
})
const mix = values.worlds ? outsideMix(await import(pathToFileURL(values.worlds).href)) : ownMix()
const trials = (count) => Math.ceil(count * Number(values.scale))
const each = (total) => trials(total / mix.length)

const studies = {
  cost: ["Cost and truth", () => Studies.costAndTruth(mix, each(4200), ["name", "size", "suite"])],
  settings: ["Other settings", () => Studies.variations(mix, each(840))],
  workers: ["More workers, counting rollouts in flight", () => Studies.scaling(mix, each(840))],
  null: ["Candidates with no effect", () => Studies.falseKeeps(trials(200))],
  prune: ["Pruning 40 items", () => Studies.pruning(trials(30))],
  paired: ["Removal and comparison", () => Studies.pairedTests(trials(100))],
  planning: ["Planning at 1,000 tasks", Studies.planningTime],
}

for (const name of positionals.length > 0 ? positionals : Object.keys(studies)) {
  if (!Object.hasOwn(studies, name))
    throw new Error(`No study is named ${name}. Try: ${Object.keys(studies).join(", ")}`)
  const [title, run] = studies[name]
  console.log(`\n${title} (simulated)`)
  console.table(run())
}
