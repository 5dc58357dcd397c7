// Each study returns the rows of one table.
import * as Cortex from "../../dist/policies.js"
import { BUDGET } from "../procedure.mjs"
import { acceptsByFixedDesign, keepsByFixedDesign, sweeper } from "./fixedDesign.mjs"
import { simulate } from "./simulate.mjs"
import * as Worlds from "./worlds.mjs"

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))
const mean = (rows, of, weight = () => 1) =>
  rows.reduce((total, row) => total + weight(row) * of(row), 0) / rows.reduce((total, row) => total + weight(row), 0)
const rounded = (value) => Number(value.toFixed(1))
const percent = (share) => rounded(100 * share)
const seedFrom = (random) => Math.floor(random() * 2 ** 31)

const sequential =
  ({ workers = 1, historyRuns = 0, themed = true, budget = BUDGET } = {}) =>
  (tasks, random) => {
    const shown = Worlds.visible(tasks).map((task) => ({ ...task, theme: themed && task.theme }))
    const policy = Cortex.additionPolicy({
      seed: seedFrom(random),
      candidates: [{ arm: "cand", tasks: shown }],
      history: historyRuns > 0 ? Worlds.historyFor(tasks, random, historyRuns) : undefined,
      horizon: budget,
    })
    const { verdict, rollouts, time } = simulate(policy, Worlds.agentFor(tasks, random), { workers, budget })
    return { kept: verdict?.[0].verdict === "KEEP", undecided: !verdict, rollouts, time }
  }

const fixed = (workers) => (tasks, random) => {
  const { sweep, bill } = sweeper(Worlds.agentFor(tasks, random), workers)
  return { kept: keepsByFixedDesign(tasks, sweep), undecided: false, ...bill }
}

/** Every procedure meets the same worlds. */
const judge = (mix, procedure, trials) =>
  mix.flatMap((world, index) => {
    const [worlds, outcomes] = [Worlds.stream(2 * index), Worlds.stream(2 * index + 1)]
    return times(trials, () => ({ ...world, ...procedure(world.make(worlds), outcomes) }))
  })

const score = (results) => {
  const over = (of) => mean(results, of, ({ share }) => share)
  return {
    rollouts: rounded(over(({ rollouts }) => rollouts)),
    "wrong %": percent(over(({ kept, keep }) => kept !== keep)),
    "undecided %": percent(over(({ undecided }) => undecided)),
    "wall time": rounded(over(({ time }) => time)),
  }
}

/** The policy beside the fixed design: overall, then by each of the worlds' `facets`. */
export const costAndTruth = (mix, trials, facets) => {
  const [theirs, ours] = [judge(mix, fixed(1), 5 * trials), judge(mix, sequential(), trials)]
  const row = (worlds, test) => {
    const [before, after] = [score(theirs.filter(test)), score(ours.filter(test))]
    return {
      worlds,
      "fixed rollouts": before.rollouts,
      rollouts: after.rollouts,
      "times fewer": Number((before.rollouts / after.rollouts).toFixed(2)),
      "fixed wrong %": before["wrong %"],
      "wrong %": after["wrong %"],
    }
  }
  const groups = facets.flatMap((facet) =>
    [...new Set(mix.map((world) => world[facet]))].map((value) =>
      row(facet === "size" ? `${value} tasks` : value, (result) => result[facet] === value),
    ),
  )
  return [row("all", () => true), ...groups]
}

export const variations = (mix, trials) =>
  Object.entries({
    defaults: sequential(),
    "history of 3 runs a task": sequential({ historyRuns: 3 }),
    "no theme given": sequential({ themed: false }),
    "budget of 120": sequential({ budget: 120 }),
  }).map(([setting, procedure]) => {
    const { "wall time": _, ...figures } = score(judge(mix, procedure, trials))
    return { setting, ...figures }
  })

/** Wall time is in rollout lengths. */
export const scaling = (mix, trials) =>
  [1, 2, 4, 8, 16, 32].map((workers) => {
    const theirs = score(judge(mix, fixed(workers), trials))
    const { "undecided %": _, ...ours } = score(judge(mix, sequential({ workers }), trials))
    return { workers, ...ours, "fixed rollouts": theirs.rollouts, "fixed wall time": theirs["wall time"] }
  })

const NULL_WORLDS = {
  "rates from 0 to 1": { rate: (random) => random() },
  "every rate 0.5": { rate: () => 0.5 },
  "rates of 0 or 1": { rate: (random) => Math.round(random()) },
  "model improves midway": { rate: (random) => random() / 4, drift: (rate, time) => (time > 3 ? 1 - rate : rate) },
  "model swings": { rate: () => 0.5, drift: (_, time) => 0.5 + 0.5 * Math.sin(2 * time) },
  "failures 20 times slower": { rate: () => 0.5, slowdown: 20 },
  "passes 20 times slower": { rate: () => 0.5, slowdown: 1 / 20 },
  "history says all fail": { rate: () => 0.6, history: { passes: 0, runs: 20 } },
  "three candidates": { rate: () => 0.5, arms: ["a", "b", "c"] },
}

/** Candidates with no effect, on 1 to 100 tasks and 1 to 16 workers, with three times the usual budget. */
export const falseKeeps = (trials) =>
  Object.entries(NULL_WORLDS).map(([world, { rate, history, arms = ["cand"], ...conditions }], index) => {
    const random = Worlds.stream(1000 + index)
    const results = times(trials, () => {
      const themed = Worlds.pick(random, [0, 1, 3, 6])
      const tasks = times(Worlds.pick(random, [1, 2, 3, 5, 10, 30, 100]), (task) => {
        const base = rate(random)
        return { id: `t${task}`, theme: task < themed, reachable: true, exposed: true, base, cand: base }
      })
      const policy = Cortex.additionPolicy({
        seed: seedFrom(random),
        candidates: arms.map((arm) => ({ arm, tasks: Worlds.visible(tasks) })),
        history: history && Object.fromEntries(tasks.map(({ id }) => [id, history])),
      })
      const limits = { workers: Worlds.pick(random, [1, 4, 16]), budget: 3 * BUDGET }
      return simulate(policy, Worlds.agentFor(tasks, random, conditions), limits).state.trials
    })
    return {
      world,
      "false KEEP %": percent(mean(results, (each) => each.some(({ outcome }) => outcome?.verdict === "KEEP"))),
    }
  })

const pruneInGroups = (harness, random) => {
  const design = { seed: seedFrom(random), items: harness.items }
  const agent = ({ task, arm }) => ({ pass: random() < harness.rate(task, Cortex.decodeArm(design, arm)) })
  const { verdict = [], rollouts } = simulate(Cortex.groupPrunePolicy(design), agent, { budget: 5000 })
  return { rollouts, deleted: verdict.filter((item) => item.verdict === "ACCEPT").map(({ name }) => name) }
}

/** Each accepted item is deleted before the next sweep, so the fixed design too keeps one of two twins. */
const pruneOneByOne = (harness, random) => {
  const deleted = []
  const { sweep, bill } = sweeper(({ task, arm }) => ({
    pass: random() < harness.rate(task, arm === "base" ? deleted : [...deleted, arm]),
  }))
  for (const { name, tasks } of harness.items) if (acceptsByFixedDesign(tasks, name, sweep)) deleted.push(name)
  return { rollouts: bill.rollouts, deleted }
}

export const pruning = (trials) =>
  Object.entries({ "one fixed sweep each": pruneOneByOne, "in groups": pruneInGroups }).map(([method, prune]) => {
    const [worlds, outcomes] = [Worlds.stream(2000), Worlds.stream(2001)]
    const results = times(trials, () => {
      const harness = Worlds.makeHarness(worlds)
      return { harness, ...prune(harness, outcomes) }
    })
    const useless = ({ harness, deleted }) => deleted.filter((name) => harness.useless.includes(name)).length
    return {
      method,
      rollouts: Math.round(mean(results, ({ rollouts }) => rollouts)),
      "useful deleted, of 8": Number(mean(results, ({ harness, deleted }) => harness.unmet(deleted).length).toFixed(2)),
      "useless deleted, of 31": rounded(mean(results, useless)),
    }
  })

const PAIRED_WORLDS = {
  "no change": { cand: (rate) => rate },
  "no change, 30% cheaper": { cand: (rate) => rate, price: 0.7 },
  "one task broken": { cand: (rate, index) => (index === 0 ? 0.1 : rate) },
  "a third of passes lost": { cand: (rate) => (rate * 2) / 3 },
  "a third of passes won back": { base: (rate) => (rate * 2) / 3, cand: (rate) => rate },
}

/** Removal and comparison on eight mostly solid tasks, with twice the usual budget. */
export const pairedTests = (trials) =>
  Object.entries({ removal: Cortex.removalPolicy, compare: Cortex.comparisonPolicy }).flatMap(([test, makePolicy]) =>
    Object.entries(PAIRED_WORLDS).map(([world, { base = (rate) => rate, cand, price = 1 }], index) => {
      const random = Worlds.stream(3000 + index)
      const results = times(trials, () => {
        const rates = times(8, (task) => (task === 0 ? 0.95 : Worlds.suites.solid.other(random)))
        const tasks = rates.map((_, task) => ({ id: String(task), reachable: true }))
        const agent = ({ task, arm }) => ({
          pass: random() < (arm === "base" ? base : cand)(rates[task], Number(task)),
          costUsd: Math.exp(0.2 * Worlds.normal(random)) * (arm === "base" ? 1 : price),
        })
        return simulate(makePolicy({ seed: seedFrom(random), tasks }), agent, { budget: 2 * BUDGET })
      })
      const verdicts = results.map(({ verdict }) => verdict?.verdict ?? "INCONCLUSIVE")
      const shares = [...new Set(verdicts)]
        .map((name) => [name, Math.round(100 * mean(verdicts, (each) => each === name))])
        .sort((a, b) => b[1] - a[1])
      return {
        test,
        world,
        rollouts: Math.round(mean(results, ({ rollouts }) => rollouts)),
        "verdicts %": shares.map((share) => share.join(" ")).join(", "),
      }
    }),
  )

/** Processor time to observe one row and plan the next, at 1,000 tasks. */
export const planningTime = () => {
  const random = Worlds.stream(4000)
  const tasks = Worlds.makeSuite(Worlds.suites.solid, Worlds.kinds["cures most"], 1000, random)
  const shown = Worlds.visible(tasks)
  const addition = (each) =>
    Cortex.additionPolicy({ seed: 1, candidates: [{ arm: "cand", tasks: each }], horizon: 400 })
  const items = times(40, (item) => ({ name: `item${item}`, tasks: shown.map(({ id }) => id) }))
  return Object.entries({
    addition: addition(shown),
    "addition, no theme": addition(shown.map((task) => ({ ...task, theme: false }))),
    removal: Cortex.removalPolicy({ seed: 1, tasks: shown }),
    compare: Cortex.comparisonPolicy({ seed: 1, tasks: shown }),
    "prune 40 items": Cortex.groupPrunePolicy({ seed: 1, items }),
  }).map(([policy, built]) => {
    const start = process.cpuUsage()
    const { rollouts } = simulate(built, Worlds.agentFor(tasks, random), { workers: 8, budget: 200 })
    const { user, system } = process.cpuUsage(start)
    return { policy, "ms a step": Number(((user + system) / 1000 / rollouts).toFixed(2)) }
  })
}
