import { describe, expect, it } from "vitest"
import { simulate } from "../../bench/verdicts/simulate.mjs"
import { stream } from "../../bench/verdicts/worlds.mjs"
import * as Sequential from "../../src/domain/sequential/index.js"

const tasks = ["a", "b", "c", "d"].map((id) => ({ id, reachable: true }))
const inBase = ({ arm }) => arm === "base"
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed)

const runner =
  (makePolicy, summarize) =>
  (agent, { workers = 1, budget = 60, ...design } = {}) => {
    const policy = makePolicy({ seed: 1, tasks, ...design })
    const { state, rows } = simulate(policy, agent, { workers, budget })
    expect(rows.reduce(policy.observe, policy.initial).outcome).toEqual(state.outcome)
    return summarize(state)
  }

describe.each([1, 5])("removal with %i workers", (workers) => {
  const run = runner(Sequential.removalPolicy, Sequential.summarizeRemoval)
  const fired = (request) => ({ pass: true, exposed: inBase(request), loaded: inBase(request) })

  it.each([
    ["ACCEPT", "NoLoss", fired],
    ["REJECT", "Regressed", (request) => ({ ...fired(request), pass: inBase(request) || request.task !== "c" })],
    ["REJECT", "Regressed", (request) => ({ ...fired(request), pass: inBase(request) })],
    ["UNMEASURED", "NeverLoaded", () => ({ pass: true, exposed: false, loaded: false })],
    ["UNMEASURED", "NeverLoaded", () => ({ pass: true, exposed: true, loaded: false })],
    ["UNMEASURED", "LoadingUnknown", () => ({ pass: true, exposed: null, loaded: null })],
    ["RERUN", "TooManyInvalid", () => ({ pass: false, valid: false })],
  ])("reaches %s (%s)", (verdict, cause, agent) => {
    const summary = run(agent, { workers })
    expect(summary).toMatchObject({ verdict, cause, furtherRollouts: 0 })
    expect(summary.rollouts).toBeLessThanOrEqual(40)
  })

  it("spends nothing on an item that reaches no task", () => {
    const summary = run(fired, { workers, tasks: [{ id: "a", reachable: false }] })
    expect(summary).toMatchObject({ verdict: "UNMEASURED", rollouts: 0 })
  })

  it("does not let tasks that the item never enters hide a loss", () => {
    const many = seeds(20).map((id) => ({ id: String(id), reachable: true }))
    const agent = (request) =>
      request.task === "7"
        ? { ...fired(request), pass: inBase(request) }
        : { pass: true, exposed: false, loaded: false }
    expect(run(agent, { workers, tasks: many }).reasons[0]).toContain("Task 7 needs the item")
  })

  it("accepts a loss as large as the margin at most 5% of the time", () => {
    const random = stream(workers)
    const agent = (request) => ({ pass: random() < (inBase(request) ? 0.75 : 0.5) })
    const accepted = seeds(150).filter(
      (seed) => simulate(Sequential.removalPolicy({ seed, tasks }), agent, { workers }).verdict?.verdict === "ACCEPT",
    )
    expect(accepted.length).toBeLessThanOrEqual(7)
  })

  it("says what more would cost, and forecasts its fewest rollouts", () => {
    const { minimum } = Sequential.forecastRemoval({ seed: 1, tasks })
    const short = run(fired, { workers, budget: minimum - 1 })
    expect(short.verdict).toBe("INCONCLUSIVE")
    expect(short.furtherRollouts).toBeGreaterThan(0)
    expect(run(fired, { workers }).rollouts).toBeLessThanOrEqual(minimum + 4)
  })
})

describe.each([1, 5])("comparison with %i workers", (workers) => {
  const run = runner(Sequential.comparisonPolicy, Sequential.summarizeComparison)
  const priced = (price, field) => (request) => ({ pass: true, [field]: inBase(request) ? 100 : price })

  it.each([
    ["BETTER", (request) => ({ pass: !inBase(request) || request.task < "c" })],
    ["WORSE", (request) => ({ pass: inBase(request) || request.task < "c" })],
    ["CHEAPER", priced(70, "costUsd")],
    ["CHEAPER", priced(70, "tokens")],
    ["NO_CLEAR_DIFFERENCE", priced(100, "costUsd")],
    ["NO_CLEAR_DIFFERENCE", priced(150, "costUsd")],
    ["NO_CLEAR_DIFFERENCE", () => ({ pass: true })],
    ["RERUN", () => ({ pass: false, valid: false })],
  ])("reaches %s", (verdict, agent) => {
    expect(run(agent, { workers }).verdict).toBe(verdict)
  })

  it("never calls a cheaper set-up the same quality when it breaks a task", () => {
    const many = seeds(30).map((id) => ({ id: String(id) }))
    const agent = (request) => ({ ...priced(50, "costUsd")(request), pass: inBase(request) || request.task !== "7" })
    for (const seed of seeds(8)) {
      const { verdict, reasons } = run(agent, { workers, seed, tasks: many, budget: 400 })
      expect(verdict).not.toBe("CHEAPER")
      expect(reasons.join(" ")).toContain("Task 7 looks broken")
    }
  })

  it("calls equal set-ups different at most 5% of the time, although the first of each pair fares worse", () => {
    const random = stream(workers)
    const different = seeds(200).filter((seed) => {
      let launched = 0
      const agent = () => ({ pass: random() < (launched++ % 2 ? 0.9 : 0.1) })
      return simulate(Sequential.comparisonPolicy({ seed, tasks }), agent, { workers }).verdict !== undefined
    })
    expect(different.length).toBeLessThanOrEqual(10)
  })

  it("forecasts the rollouts of a clean sweep", () => {
    const { rollouts } = run((request) => ({ pass: !inBase(request) }), { workers })
    expect(Sequential.forecastComparison({ seed: 1, tasks }).minimum).toBe(rollouts)
  })
})
