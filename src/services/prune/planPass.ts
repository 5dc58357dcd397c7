import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { instant } from "../../domain/cycle/dates.js"
import { writeJson } from "../../domain/cycle/Edit.js"
import { WrongState } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { isGroupable, isOpen, nextInPass, type PrunePlan, updateItems } from "../../domain/prune/Plan.js"
import { bySaving, modelChange, planItem } from "../../domain/prune/planning.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import type { Item } from "../../domain/routing/Item.js"
import { forecastGroupPrune } from "../../domain/sequential/groupPruneSummary.js"
import { count } from "../../domain/wording.js"
import { findLive, liveItems } from "../routing/liveItems.js"
import { readBaseline, readPlan, readState } from "../cycle/records.js"
import { applyChange, exclusively } from "../cycle/transaction.js"
import { jevSettings } from "../judge/jevSettings.js"
import { rankByDoubt } from "../judge/rankByDoubt.js"
import { readTasks } from "../project/readTasks.js"
import { estimateRollouts } from "./estimate.js"
import { measuringTasks } from "./measuringTasks.js"

export interface PlanOptions {
  /** When absent: every item after a change of model, else the first few that could save the most. */
  readonly items?: ReadonlyArray<string> | undefined
  /** Each is "name=reason". */
  readonly why?: ReadonlyArray<string> | undefined
  /** The most rollouts that `prune run` may spend. */
  readonly maxRuns?: number | undefined
}

/** A pass that meets its cap removes nothing, so the cap leaves room for bad luck. */
const HEADROOM = 2

/** The judge's doubt sorts the plan, and decides nothing. */
const withDoubt = Effect.fnUntraced(function* (project: Project, plan: PrunePlan, items: ReadonlyArray<Item>) {
  const open = new Map(plan.items.filter(isOpen).map(({ name, why }) => [name, why ?? undefined]))
  if (open.size === 0 || !(yield* jevSettings(project)).enabled) return plan
  const doubted = items.filter(({ name }) => open.has(name)).map((item) => ({ ...item, evidence: open.get(item.name) }))
  const { model, reason, scores } = yield* rankByDoubt(project, doubted)
  const ranks = (scores ?? []).map(({ confidence, name, score }) => ({
    name,
    jev_rank: score,
    jev_confidence: confidence,
  }))
  return {
    ...updateItems(plan, ranks),
    jev: { ranked: ranks.length, of: open.size, model, fell_back: scores === null, reason },
  }
})

/** Proposes a prune pass with its cost. Spends nothing. */
export const planPass = Effect.fn("planPass")(function* (project: Project, options: PlanOptions = {}) {
  const { baseline, measurement, prune } = project.settings
  const earlier = yield* readPlan(project)
  if (earlier?.status === "approved")
    return yield* new WrongState({ problem: "An approved prune pass is still open.", remedy: nextInPass(earlier) })

  const lastPass = (yield* readState(project)).last_prune_model
  const { changed, reason } = modelChange(baseline.model, lastPass, (yield* readBaseline(project))?.model)
  const { items: live } = yield* liveItems(project)
  if (live.length === 0) {
    return yield* new InvalidRequest({
      problem: "There is no live skill or rule to prune.",
      remedy: "`cortex skills` lists what the agent loads.",
    })
  }
  const wanted = options.items === undefined ? bySaving(live) : yield* findLive(live, options.items)
  if (!changed && options.items !== undefined && wanted.length > prune.max_items) {
    return yield* new InvalidRequest({
      problem: `A routine pass tests at most ${count(prune.max_items, "item")}, not ${wanted.length}.`,
      remedy: "Name fewer, or raise prune.max_items.",
    })
  }
  const reasons = new Map(
    (options.why ?? []).map((pair) => [pair.split("=", 1)[0]?.trim(), pair.replace(/^[^=]*=?/, "").trim()]),
  )
  const stray = [...reasons.keys()].find((name) => !wanted.some((item) => item.name === name))
  if (stray !== undefined) {
    return yield* new InvalidRequest({
      problem: `--why names "${stray}", which is not in the plan.`,
      remedy: 'Write --why "<item>=<reason>".',
    })
  }

  const reach = yield* measuringTasks(project, wanted, yield* readTasks(project))
  const k = measurement.k.confirm
  const all = wanted.map((item) => {
    const weight = item.alwaysChars > 0 ? `${count(item.alwaysChars, "character")} always on` : "no text always on"
    const why = reasons.get(item.name) || (changed ? reason : weight)
    const tasks = reach.get(item.name) ?? { tasks: [], basis: "all" }
    return planItem(item, why, tasks, k, measurement.max_runs_per_cycle)
  })
  const items =
    changed || options.items !== undefined
      ? all
      : [...all.filter(isGroupable), ...all.filter((item) => !isGroupable(item))].slice(0, prune.max_items)
  const rollouts = items.filter(isOpen).reduce((sum, item) => sum + item.rollouts, 0)
  const group = items.filter(isGroupable)
  const forecast = group.length === 0 ? { expected: 0, minimum: 0 } : forecastGroupPrune({ seed: 0, items: group })
  const expected = Math.ceil(forecast.expected)
  const cap = options.maxRuns ?? HEADROOM * expected
  if (cap < forecast.minimum) {
    return yield* new InvalidRequest({
      problem: `${count(cap, "rollout")} cannot reach a verdict: even a clear result takes ${forecast.minimum}.`,
      remedy: `Raise --max-runs, or name fewer --items; about ${expected} are expected.`,
    })
  }
  const proposed: PrunePlan = {
    version: 1,
    created: instant(yield* Clock.currentTimeMillis),
    status: "proposed",
    mode: changed ? "model-upgrade" : "routine",
    mode_reason: reason,
    model: baseline.model,
    k,
    max_items: changed ? null : prune.max_items,
    items,
    estimate: yield* estimateRollouts(project, rollouts),
    group: {
      expected: yield* estimateRollouts(project, expected),
      cap: yield* estimateRollouts(project, cap),
      ...(cap > measurement.max_runs_per_cycle && { overrides: measurement.max_runs_per_cycle }),
    },
  }
  const plan = yield* withDoubt(project, proposed, wanted)
  yield* applyChange(project, [writeJson(project.paths.prunePlan, plan)])
  return plan
}, exclusively)
