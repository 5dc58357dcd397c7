// What a prune pass has spent, and what its approval still allows.
import * as Effect from "effect/Effect"
import { resultsPath } from "../../domain/cycle/Ruling.js"
import type { Plan } from "../../domain/evolve/Plan.js"
import { account, type Account } from "../../domain/evolve/Results.js"
import { type Caps, knownTotal } from "../../domain/experiment/Log.js"
import type { Project } from "../../domain/Project.js"
import type { PrunePlan } from "../../domain/prune/Plan.js"
import { listResults, readResults, type ResultsEntry } from "../evolve/results.js"

const removesFrom = (plan: PrunePlan, { header }: ResultsEntry) =>
  header.candidate === "" && plan.items.some(({ name }) => header.replaced.includes(name))

/** How many rows each unfinished experiment that the pass could continue holds now. */
export const rowsToInherit = Effect.fnUntraced(function* (project: Project, plan: PrunePlan) {
  const open = (yield* listResults(project)).filter((entry) => removesFrom(plan, entry) && entry.end?.event !== "done")
  return Object.fromEntries(
    yield* Effect.forEach(open, (entry) =>
      Effect.map(readResults(entry.file), ({ rows }) => [resultsPath(entry), rows.length] as const),
    ),
  )
})

/** The removal experiments that count against this plan: those that decided an item, and all run since approval. */
export const spendingOf = Effect.fnUntraced(function* (project: Project, plan: PrunePlan) {
  const [from, to] = [Date.parse(plan.approved ?? ""), Date.parse(plan.finished ?? "") || Infinity]
  const inherited = plan.inherited_rows ?? {}
  const entries = (yield* listResults(project)).filter((entry) => {
    const [began, path] = [Date.parse(entry.header.t ?? ""), resultsPath(entry)]
    return (
      (removesFrom(plan, entry) && began >= from && began <= to) ||
      path in inherited ||
      plan.items.some(({ results }) => results === path)
    )
  })
  const all = yield* Effect.forEach(entries, (entry) =>
    Effect.map(readResults(entry.file), (results) =>
      account({ ...results, rows: results.rows.slice(inherited[resultsPath(entry)]) }),
    ),
  )
  const accounts = all.filter(({ rollouts, retried }) => rollouts + retried > 0)
  return {
    accounts,
    actual: {
      rollouts: accounts.reduce((sum, { rollouts }) => sum + rollouts, 0),
      tokens_total: knownTotal(accounts.map(({ tokens_total }) => tokens_total)),
      cost_usd_total: knownTotal(accounts.map(({ cost_usd_total }) => cost_usd_total)),
    },
  }
})

/** An invalid rollout is run again in its place, so it uses up dollars alone. */
const usedBy = (accounts: ReadonlyArray<Account>) => ({
  rollouts: accounts.reduce((sum, { invalid, rollouts }) => sum + rollouts - invalid, 0),
  usd: knownTotal(accounts.map(({ cost_usd_total }) => cost_usd_total)) ?? 0,
})

/** What is left of the plan's "at most" line. `budgetUsd` takes the place of its dollars. */
export const allowanceOf = (
  { settings }: Project,
  plan: PrunePlan,
  accounts: ReadonlyArray<Account>,
  budgetUsd: number | undefined,
): Caps => {
  const cap = plan.group?.cap ?? plan.estimate
  const usd = budgetUsd ?? Math.min(cap.cost_usd || Infinity, settings.measurement.budget_usd || Infinity)
  const used = usedBy(accounts)
  return { rollouts: cap.rollouts - used.rollouts, usd: usd === Infinity ? null : usd - used.usd }
}

/** Caps an experiment at what its log already holds and the allowance, whatever caps it had before. */
export const withinAllowance = Effect.fnUntraced(function* (plan: Plan, left: Caps) {
  if (plan.settled) return plan
  const used = usedBy(plan.continues === undefined ? [] : [account(yield* readResults(plan.continues))])
  const usd = left.usd !== null && plan.header.agent?.reportsCost ? used.usd + left.usd : null
  const atMost = Math.max(0, left.rollouts)
  return { ...plan, caps: { rollouts: used.rollouts + atMost, usd }, atMost } satisfies Plan
})
