// Crashes, interrupts and fails each port call of each program that writes, recovers as a user would, and checks what
// is left. A seeded sample runs by default; CORTEX_FAULTS=all runs every fault, and a number runs that many a program.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { afterAll, expect, it, vi } from "vitest"
import { simulation } from "./invariants.js"
import { programs } from "./programs/index.js"

vi.mock("../../src/services/experiment/runExperiment.js", async (original) => {
  const [module, { watching }] = [await original(), await import("./machine.js")]
  return { ...module, runExperiment: (given) => module.runExperiment({ ...given, perform: watching(given.perform) }) }
})

// A forecast is pure and rehearses whole experiments, so each is worked out once.
vi.mock("../../src/domain/evolve/policyOf.js", async (original) => {
  const [module, known] = [await original(), {}]
  return { ...module, forecastOf: (design) => (known[JSON.stringify(design)] ??= module.forecastOf(design)) }
})

const { CORTEX_FAULTS: wanted } = process.env
const FAULTS_EACH = wanted === "all" ? Infinity : Number(wanted ?? 4)

const tally = {}
afterAll(() => void (wanted && console.table(tally)))

it.each(Object.keys(programs))(
  "%s survives a fault at any step",
  async (name) => {
    const { faults, inject, recovered } = await simulation(programs[name])
    const chosen = [...Effect.runSync(Random.make(name).shuffle(faults))].filter(
      ({ where }, index) => index < FAULTS_EACH || programs[name].alwaysAt?.test(where),
    )
    const [broken, began] = [[], Date.now()]
    for (const fault of chosen) {
      await inject(fault).catch(({ message }) => broken.push({ ...fault, message: message.split("\n    at")[0] }))
      // Lets the test runner be heard.
      await new Promise(setImmediate)
    }
    tally[name] = {
      possible: faults.length,
      injected: chosen.length,
      disks: recovered.size,
      broken: broken.length,
      seconds: Math.round((Date.now() - began) / 1000),
    }
    const onceEach = Arr.dedupeWith(broken, (left, right) => left.message === right.message)
    const told = onceEach.slice(0, 10).map(({ message, step, where }) => `step ${step}, ${where}: ${message}`)
    expect(broken.length, told.join("\n")).toBe(0)
  },
  3_600_000,
)
