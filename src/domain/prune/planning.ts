import { knownModel } from "../cycle/Baseline.js"
import { tokenCount } from "../cycle/journal.js"
import type { Item, Tier } from "../routing/Item.js"
import { count, dollars, duration } from "../wording.js"
import type { Estimate, PlanItem } from "./Plan.js"

/** The pinned model against that of the last finished pass or, before any, the baseline's. */
export const modelChange = (
  pinned: string,
  lastPass: string | null | undefined,
  baseline: string | null | undefined,
): { readonly changed: boolean; readonly reason: string } => {
  const earlier = knownModel(lastPass) ?? knownModel(baseline)
  if (pinned === "") return { changed: false, reason: "baseline.model is not pinned, so a change cannot be detected" }
  if (earlier === undefined) return { changed: false, reason: "no earlier model is on record" }
  return earlier === pinned
    ? { changed: false, reason: `the model is still ${pinned}` }
    : { changed: true, reason: `the model changed from ${earlier} to ${pinned}` }
}

const savingRank: Record<Tier, number> = { always: 0, "rule-always": 1, gated: 2, rule: 2 }

/** Those whose removal could save the most context come first. */
export const bySaving = (items: ReadonlyArray<Item>): ReadonlyArray<Item> =>
  items.toSorted(
    (left, right) => savingRank[left.tier] - savingRank[right.tier] || right.alwaysChars - left.alwaysChars,
  )

export const planItem = (
  { kind, name, tier }: Item,
  why: string,
  { basis, tasks }: { readonly basis: string; readonly tasks: ReadonlyArray<string> },
  k: number,
  maxRuns: number,
): PlanItem => {
  const rollouts = tasks.length * k * 2
  const item = { name, kind, tier, why, tasks, tasks_basis: basis, rollouts, verdict: null, results: null }
  if (tasks.length === 0) return { ...item, state: "skipped", note: "no task can load it; harvest one in its area" }
  return rollouts > maxRuns
    ? {
        ...item,
        state: "blocked",
        note: `only prune run can test it: its own sweep would exceed measurement.max_runs_per_cycle (${maxRuns})`,
      }
    : { ...item, state: "pending" }
}

export const estimateFor = (
  rollouts: number,
  workers: number,
  { rollouts: history, ...each }: Estimate["per_rollout"] & { readonly rollouts: number },
): Estimate => {
  const averages = `${duration(each.seconds)}, ${tokenCount(each.tokens)}, ${dollars(each.cost_usd)}`
  return {
    rollouts,
    workers,
    seconds: Math.round(Math.ceil(rollouts / Math.max(1, workers)) * each.seconds),
    tokens: each.tokens === null ? null : Math.round(each.tokens * rollouts),
    cost_usd: each.cost_usd === null ? null : Math.round(each.cost_usd * rollouts * 100) / 100,
    per_rollout: each,
    basis:
      history === 0
        ? `defaults, since nothing has run here (a rollout: ${averages})`
        : `measured: ${count(history, "past rollout")} of this repository (a rollout: ${averages})`,
  }
}
