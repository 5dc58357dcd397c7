import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { simulate } from "../../bench/verdicts/simulate.mjs"
import { agentFor, stream } from "../../bench/verdicts/worlds.mjs"
import { additionPolicy, forecastAddition, summarizeAddition } from "../../src/domain/sequential/index.js"
import { observeGain, startGain } from "../../src/domain/sequential/Gain.js"

const suite = (size, themed) =>
  Array.from({ length: size }, (_, index) => ({ id: `t${index}`, theme: index < themed, reachable: true }))
const seeds = (count) => Array.from({ length: count }, (_, seed) => seed)
const design = (tasks, more = {}) => ({ seed: 1, candidates: [{ arm: "cand", tasks }], ...more })

const run = (tasks, agent, { workers = 1, budget = 60, ...more } = {}) => {
  const result = simulate(additionPolicy(design(tasks, more)), agent, { workers, budget })
  return { ...result, summary: summarizeAddition(result.state)[0] }
}

/** An agent without noise, given the tasks that fail in each arm. */
const failing =
  (inBase, inCandidate, more = () => ({})) =>
  (request) => ({ pass: !(request.arm === "base" ? inBase : inCandidate).includes(request.task), ...more(request) })

describe.each([
  [3, 1, 1],
  [5, 2, 1],
  [5, 2, 4],
  [4, 0, 1],
])("an agent without noise on %i tasks, a theme of %i and %i workers", (size, themed, workers) => {
  const theme = ["t0", "t1"].slice(0, Math.max(1, themed))
  const outcomes = (agent) => seeds(25).map((seed) => run(suite(size, themed), agent, { seed, workers }))
  const expectAll = (agent, verdict, cause, meanRollouts) => {
    const all = outcomes(agent)
    expect(all.map(({ summary }) => [summary.verdict, summary.cause])).toEqual(all.map(() => [verdict, cause]))
    expect(all.reduce((total, { rollouts }) => total + rollouts, 0) / all.length).toBeLessThan(meanRollouts)
    return all[0].summary.reasons.join(" ")
  }

  it("keeps a helpful rule", () => {
    expect(expectAll(failing(theme, []), "KEEP", "Helped", 30)).toContain("could have missed a drop")
  })

  it("kills a placebo", () => {
    expect(expectAll(failing(theme, theme), "KILL", "DidNotHelp", themed ? 18 : 28)).toContain("no gain")
  })

  it("kills a rule that helps but breaks a task", () => {
    expect(expectAll(failing(theme, ["t2"]), "KILL", "Regressed", 28)).toContain("broke task t2")
  })

  it("says when nothing could gain", () => {
    expect(expectAll(failing([], []), "RERUN", "NothingCouldGain", 24)).toContain("already pass")
  })

  it("credits no pass in which the candidate did not load", () => {
    const agent = failing(theme, [], () => ({ loaded: false }))
    expect(expectAll(agent, "KILL", "NeverLoaded", 24)).toContain("never loaded")
  })
})

describe("the 5% bound", () => {
  const row = FastCheck.record({
    task: FastCheck.constantFrom("a", "b"),
    arm: FastCheck.constantFrom("base", "cand"),
    pass: FastCheck.boolean(),
    loaded: FastCheck.constantFrom(true, true, false, null),
  })

  it("rests on a bet that is fair after any past, for either outcome", () => {
    FastCheck.assert(
      FastCheck.property(FastCheck.array(row, { maxLength: 25 }), row, FastCheck.nat(50), (past, last, remaining) => {
        const start = startGain([{ id: "a" }, { id: "b", history: { passes: 0, runs: 9 } }], {
          themed: true,
          alpha: 0.05,
        })
        const gain = past.reduce((state, each) => observeGain(state, each, remaining), start)
        const [base, candidate] = ["base", "cand"].map((arm) => observeGain(gain, { ...last, arm }, remaining).wealth)
        expect(Math.min(base, candidate)).toBeGreaterThan(0)
        expect((base + candidate) / 2).toBeLessThanOrEqual(gain.wealth * (1 + 1e-12))
        expect(last.pass ? candidate - base : base - candidate).toBeGreaterThanOrEqual(0)
      }),
    )
  })

  it.each([
    ["a model that improves midway", { drift: (_, time) => (time > 2 ? 0.95 : 0.05) }],
    ["slow failures", { slowdown: 20 }],
  ])("holds with 8 workers and %s", (_, conditions) => {
    const tasks = suite(2, 2).map((task) => ({ ...task, base: 0.5, cand: 0.5, exposed: true }))
    const random = stream(7)
    const kept = seeds(500).filter((seed) => {
      const policy = additionPolicy(design(tasks, { seed }))
      return simulate(policy, agentFor(tasks, random, conditions), { workers: 8 }).verdict?.[0].verdict === "KEEP"
    })
    // 5% of 500, plus two standard errors. The fair bet above is the exact check.
    expect(kept.length).toBeLessThanOrEqual(35)
  })
})

describe("any run", () => {
  const rate = FastCheck.constantFrom(0, 0.1, 0.5, 0.9, 1)
  const flag = FastCheck.boolean()
  const task = FastCheck.record({ base: rate, cand: rate, theme: flag, reachable: flag, exposed: flag, holdout: flag })
  const worlds = FastCheck.array(task, { maxLength: 7 }).map((all) =>
    all.map((each, id) => ({ ...each, id: `t${id}` })),
  )

  it("replays from its rows, never stalls, and summarises as plain JSON", () => {
    FastCheck.assert(
      FastCheck.property(worlds, FastCheck.nat(), FastCheck.constantFrom(1, 3, 8), (tasks, seed, workers) => {
        const random = stream(seed)
        const honest = agentFor(tasks, random)
        const agent = (request, time) => ({ ...honest(request, time), valid: random() > 0.1 })
        const { rows, verdict, summary } = run(tasks, agent, { seed, workers, budget: 150 })
        const policy = additionPolicy(design(tasks, { seed }))
        expect(summarizeAddition(rows.reduce(policy.observe, policy.initial))).toEqual([summary])
        expect(verdict !== undefined || rows.length === 150).toBe(true)
        expect(JSON.parse(JSON.stringify(summary))).toEqual(summary)
        if (summary.verdict === "KEEP")
          expect(rows.length).toBeGreaterThanOrEqual(forecastAddition(design(tasks)).minimum)
      }),
      { numRuns: 60 },
    )
  })

  it("is inconclusive at a small budget, and a larger one continues it", () => {
    const agent = failing(["t0"], [])
    const [short, long] = [4, 60].map((budget) => run(suite(4, 1), agent, { budget }))
    expect(short.summary.verdict).toBe("INCONCLUSIVE")
    expect(short.summary.furtherRollouts).toBeGreaterThan(3)
    expect(long.rows.slice(0, 4)).toEqual(short.rows)
    expect(long.summary.effect).toMatchObject({ estimate: 1, high: 1 })
    expect(long.summary.effect.low).toBeGreaterThanOrEqual(0)
  })
})

describe("what it spends on", () => {
  it("runs the base on a guard task only after a failure, and drops a task that the change never enters", () => {
    const agent = failing(["t0"], [], ({ task }) => ({ exposed: task !== "t3" }))
    const { tasks } = run(suite(4, 1), agent).summary
    expect(tasks.slice(1).map(({ base }) => base.runs)).toEqual([0, 0, 0])
    expect(tasks[3].candidate.runs).toBe(1)
  })

  it("checks every reachable task of a 25-task suite before it keeps", () => {
    const { summary } = run(suite(25, 3), failing(["t0", "t1", "t2", "t9"], ["t9"]))
    expect(summary).toMatchObject({ verdict: "KEEP", blindSpot: { unchecked: 0 } })
  })

  it("skips tasks that history says fail anyway", () => {
    const agent = failing(["t0", "t1", "t2"], ["t1", "t2"])
    const never = { passes: 0, runs: 6 }
    const spent = (history) => run(suite(5, 1), agent, { history }).rollouts
    expect(spent({ t0: never, t1: never, t2: never })).toBeLessThan(spent(undefined) - 2)
  })

  it("does not blame the candidate for a task that drift broke in both arms", () => {
    const history = { t1: { passes: 30, runs: 30 } }
    const { summary } = run(suite(3, 1), failing(["t0", "t1"], ["t1"]), { history })
    expect(summary).toMatchObject({ verdict: "KEEP", drift: true })
  })

  it("gives up on a task that stays invalid, and on a run where all do", () => {
    const invalidOn = (ids) => failing(["t0", "t1"], [], ({ task }) => ({ valid: !ids.includes(task) }))
    const { summary } = run(suite(4, 2), invalidOn(["t0", "t3"]))
    expect(summary.verdict).toBe("KEEP")
    expect(summary.reasons.at(-1)).toContain("t3")
    const hopeless = run(suite(4, 2), invalidOn(["t0", "t1"]))
    expect(hopeless.summary).toMatchObject({ verdict: "RERUN", cause: "TooManyInvalid", effect: null })
    expect(hopeless.rollouts).toBeLessThanOrEqual(6)
  })

  it("does not keep a candidate whose rollouts alone are invalid on some task", () => {
    const agent = failing(["t0"], [], ({ task, arm }) => ({ valid: task !== "t2" || arm === "base" }))
    expect(run(suite(4, 1), agent).summary).toMatchObject({ verdict: "RERUN", cause: "TooManyInvalid" })
  })

  it("reports tokens and time, and leaves an unknown price unknown", () => {
    const agent = failing(["t0"], [], ({ arm }) => ({ tokens: arm === "base" ? 100 : 150 }))
    expect(run(suite(3, 1), agent).summary.usage).toMatchObject({
      tokens: { base: 100, candidate: 150, change: 0.5 },
      costUsd: null,
    })
  })

  it("forecasts more than the minimum and no more than the horizon", () => {
    const { minimum, expected } = forecastAddition(design(suite(10, 3)))
    expect(minimum).toBeGreaterThanOrEqual(5)
    expect(expected).toBeGreaterThan(minimum)
    expect(expected).toBeLessThan(45)
  })
})

describe("holdout tasks", () => {
  const tasks = suite(4, 2).map((task) => ({ ...task, holdout: task.id === "t1" }))

  it("are no evidence of a gain, and stay unused when there is none", () => {
    const { summary } = run(tasks, failing(["t0", "t1"], ["t0"]))
    expect(summary).toMatchObject({ verdict: "KILL", holdout: { result: "not run", tasks: [] } })
  })

  it.each([
    ["held", ["t0", "t1"], []],
    ["did not hold", ["t0", "t1"], ["t1"]],
    ["no room to gain", ["t0"], []],
  ])("say: %s", (result, inBase, inCandidate) => {
    expect(run(tasks, failing(inBase, inCandidate)).summary).toMatchObject({
      verdict: "KEEP",
      holdout: { result, tasks: ["t1"] },
    })
  })
})

describe("several candidates", () => {
  const broken = { base: ["t0"], good: [], placebo: ["t0"], harmful: ["t2"] }
  const arms = ["good", "placebo", "harmful"]
  const agent = ({ task, arm }) => ({ pass: !broken[arm].includes(task) })

  it.each([1, 6])("share a base arm and split the 5%%, with %i workers", (workers) => {
    const policy = additionPolicy({ seed: 3, candidates: arms.map((arm) => ({ arm, tasks: suite(4, 1) })) })
    const { verdict, state, rollouts } = simulate(policy, agent, { workers, budget: 180 })
    expect(verdict.map(({ cause }) => cause)).toEqual(["Helped", "DidNotHelp", "Regressed"])
    const summaries = summarizeAddition(state)
    expect(summaries[0].evidence.threshold).toBeCloseTo(60)
    expect(rollouts).toBeLessThan(summaries.reduce((total, each) => total + each.rollouts, 0))
  })
})
