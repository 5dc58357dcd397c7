import type { Row } from "./Row.js"

/** What an experiment's attempts have cost so far. */
export interface Spending {
  readonly usd: number
  /** Attempts that reported a cost. */
  readonly priced: number
  /** Valid rollouts that did not; each is taken to have cost the mean. */
  readonly unpriced: number
  readonly seconds: number
  readonly attempts: number
}

export const nothingSpent: Spending = { usd: 0, priced: 0, unpriced: 0, seconds: 0, attempts: 0 }

export const spend = (spending: Spending, row: Row): Spending => ({
  usd: spending.usd + (row.cost_usd ?? 0),
  // A free failure, such as a rate limit, says nothing about what a rollout costs.
  priced: spending.priced + (row.cost_usd !== null && (row.valid === 1 || row.cost_usd > 0) ? 1 : 0),
  unpriced: spending.unpriced + (row.cost_usd === null && row.valid === 1 ? 1 : 0),
  seconds: spending.seconds + (row.wall_secs ?? 0),
  attempts: spending.attempts + 1,
})

/** Whether one more rollout fits beside those running. Until a price is known, they go one at a time. */
export const affordsAnother = (
  { priced, unpriced, usd }: Spending,
  running: number,
  budget: number | null,
): boolean => {
  if (budget === null) return true
  if (priced === 0) return running === 0 && budget > 0
  return usd + (usd / priced) * (unpriced + running + 1) <= budget + 1e-9
}
