import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { simulate } from "../../bench/verdicts/simulate.mjs"
import { makeHarness, stream } from "../../bench/verdicts/worlds.mjs"
import * as Sequential from "../../src/domain/sequential/index.js"

const items = ["a", "b", "c", "d", "e"].map((name) => ({ name, tasks: ["t1", "t2", "t3"] }))

/** The agent takes a task and the removed items. */
const prune = (agent, { workers = 1, budget = 1000, ...more } = {}) => {
  const design = { seed: 1, items, ...more }
  const policy = Sequential.groupPrunePolicy(design)
  const result = simulate(policy, ({ task, arm }) => agent(task, Sequential.decodeArm(design, arm)), {
    workers,
    budget,
  })
  expect(policy.verdict(result.rows.reduce(policy.observe, policy.initial))).toEqual(result.verdict)
  const summary = Sequential.summarizeGroupPrune(result.state)
  const named = (verdict) => summary.items.filter((item) => item.verdict === verdict).map(({ name }) => name)
  return { ...result, design, summary, named }
}

it("names an arm by the items that it goes without", () => {
  const names = Array.from({ length: 70 }, (_, index) => `rule-${index}`)
  const design = { seed: 1, items: names.map((name) => ({ name, tasks: [] })) }
  FastCheck.assert(
    FastCheck.property(FastCheck.subarray(names), (removed) => {
      expect(Sequential.decodeArm(design, Sequential.encodeArm(design, removed))).toEqual(removed)
    }),
  )
  expect(Sequential.encodeArm(design, [])).toBe("base")
})

describe.each([1, 6])("pruning with %i workers", (workers) => {
  it("puts back what is needed and confirms the rest as one set", () => {
    const { named, summary, rows, design } = prune((task, gone) => ({ pass: task !== "t2" || !gone.includes("c") }), {
      workers,
    })
    expect(named("ACCEPT")).toEqual(["a", "b", "d", "e"])
    expect(summary.items[2]).toMatchObject({ verdict: "REJECT", reason: "Task t2 fails without it." })
    expect(summary.confirmation.verdict).toBe("ACCEPT")
    expect(Sequential.decodeArm(design, summary.confirmation.arm)).toEqual(named("ACCEPT"))
    expect(rows.length).toBeGreaterThanOrEqual(Sequential.forecastGroupPrune(design).minimum)
  })

  it("keeps one of two items that cover for each other", () => {
    const { named } = prune((_, gone) => ({ pass: !(gone.includes("b") && gone.includes("d")) }), { workers })
    expect(named("REJECT")).toEqual(["d"])
    expect(named("ACCEPT")).toEqual(["a", "b", "c", "e"])
  })

  it("keeps everything when everything is needed", () => {
    expect(prune((_, gone) => ({ pass: gone.length === 0 }), { workers }).named("REJECT")).toHaveLength(5)
  })

  it("deletes nothing that never loaded or reaches no task", () => {
    const agent = (_, gone) => ({ pass: true, loadedItems: ["a", "b"].filter((name) => !gone.includes(name)) })
    const { named } = prune(agent, { workers, items: [...items, { name: "f", tasks: [] }] })
    expect(named("ACCEPT")).toEqual(["a", "b"])
    expect(named("UNMEASURED")).toEqual(["c", "d", "e", "f"])
  })

  it("gives up on the items of a task that cannot run, and judges the others", () => {
    const some = [...items.slice(0, 2), { name: "z", tasks: ["t1", "t9"] }]
    const { named } = prune((task) => ({ pass: true, valid: task !== "t9" }), { workers, items: some })
    expect(named("RERUN")).toEqual(["z"])
    expect(named("ACCEPT")).toEqual(["a", "b"])
  })

  it("accepts nothing before the confirmation", () => {
    const { summary, named } = prune(() => ({ pass: true }), { workers, budget: 30 })
    expect(named("INCONCLUSIVE")).toHaveLength(5)
    expect(summary.furtherRollouts).toBeGreaterThan(0)
  })

  it("finds the 8 that matter among 40 with a noisy agent", () => {
    const random = stream(workers)
    const harness = makeHarness(random)
    const agent = (task, gone) => ({ pass: random() < harness.rate(task, gone), secs: random() })
    const { named, rollouts } = prune(agent, { workers, items: harness.items })
    expect(harness.unmet(named("ACCEPT"))).toEqual([])
    expect(named("ACCEPT").length).toBeGreaterThanOrEqual(29)
    expect(rollouts).toBeLessThan(700)
  })
})
