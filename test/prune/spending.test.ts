import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { renderPass } from "../../src/cli/prune/render.js"
import { calibrate } from "../../src/services/evolve/calibrate.js"
import { resume } from "../../src/services/evolve/resume.js"
import { approvePlan, cancelPlan, passStatus } from "../../src/services/prune/pass.js"
import { planPass } from "../../src/services/prune/planPass.js"
import { runPass } from "../../src/services/prune/runPass.js"
import { inShop, rule } from "../support/fakeShop.js"

/** One idle rule, and an agent so erratic that no small cap reaches a verdict. */
const erratic = (measurement = {}) => {
  const agent = { runs: 0, price: 0.1, stopAt: Infinity, stopped: undefined }
  const shop = {
    size: 1,
    settings: { measurement: { max_runs_per_cycle: 500, parallel: { rollouts: 1 }, ...measurement } },
    files: { ".claude/rules/idle.md": rule("Be brief.") },
    agent: () =>
      agent.runs >= agent.stopAt
        ? Effect.zipRight(Deferred.succeed(agent.stopped, undefined), Effect.never)
        : { costUsd: agent.price, edits: { "src/01.txt": ++agent.runs % 3 ? "fixed\n" : "botched\n" } },
  }
  const killedAfter = Effect.fnUntraced(function* (runs, program) {
    Object.assign(agent, { stopAt: agent.runs + runs, stopped: yield* Deferred.make() })
    yield* Effect.raceFirst(program, Deferred.await(agent.stopped))
    agent.stopAt = Infinity
  })
  return { agent, shop, killedAfter }
}

const CAP = 40
const approve = (project) => Effect.zipRight(planPass(project, { maxRuns: CAP }), approvePlan(project))

it("keeps to the approved rollouts through a kill and `cortex resume`", () => {
  const { agent, shop, killedAfter } = erratic()
  return inShop(shop, function* (project) {
    yield* approve(project)
    yield* killedAfter(5, runPass(project))
    expect((yield* runPass(project)).items).toMatchObject([{ verdict: "INCONCLUSIVE" }])
    yield* resume(project)
    expect(agent.runs).toBe(CAP)
  })
})

it("gives a pass that continues an earlier one its own cap, once", () => {
  const { agent, shop, killedAfter } = erratic()
  return inShop(shop, function* (project) {
    yield* approve(project)
    yield* killedAfter(5, runPass(project))
    yield* cancelPlan(project)
    yield* approve(project)
    yield* killedAfter(3, runPass(project))
    expect((yield* passStatus(project)).actual.rollouts).toBe(3)
    yield* resume(project)
    expect((yield* runPass(project)).actual.rollouts).toBe(CAP)
    expect(agent.runs).toBe(5 + CAP)
  })
})

it.each([
  ["the plan's price", {}, undefined, 4],
  ["a lower budget_usd", { budget_usd: 3.75 }, undefined, 3.75],
  ["--budget-usd", {}, 5, 5],
])("stops at %s when rollouts have become dearer", (_, measurement, budgetUsd, spent) => {
  const { agent, shop, killedAfter } = erratic(measurement)
  return inShop(shop, function* (project) {
    yield* calibrate(project, { k: 1 })
    expect((yield* approve(project)).group.cap.cost_usd).toBe(4)
    agent.price = 0.25
    yield* killedAfter(2, runPass(project, { budgetUsd }))
    expect((yield* runPass(project, { budgetUsd })).actual.cost_usd_total).toBe(spent)
  })
})

it("says before approval that the cap is above the setting, and refuses one that can decide nothing", () =>
  inShop(erratic({ max_runs_per_cycle: CAP }).shop, function* (project) {
    const shown = (maxRuns) =>
      Effect.map(Effect.zipRight(planPass(project, { maxRuns }), passStatus(project)), renderPass)
    expect(yield* shown(CAP + 1)).toContain(`exceed measurement.max_runs_per_cycle (${CAP})`)
    expect(yield* shown(CAP)).not.toContain("exceed")
    expect((yield* Effect.flip(shown(2))).message).toContain("cannot reach a verdict")
  }))
