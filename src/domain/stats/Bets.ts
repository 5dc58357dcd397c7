/**
 * Evidence about the mean of scores in [-1, 1] that stays valid however often it is looked at.
 *
 * A bettor who stakes a fixed share `s` on each score has wealth `prod(1 + s * score)`. If the scores' expectations
 * average `m`, that wealth over `(1 + s * m)^n` is at most a martingale (the geometric mean never beats the arithmetic
 * one), so it reaches `1 / alpha` with chance at most `alpha`. The expectations may differ from score to score.
 */
import type { Interval } from "./difference.js"
import { boundary, clamp, logSum } from "./numbers.js"

/** Bold bettors settle large or noiseless effects quickly; timid ones find small effects in the end. */
const BETTORS = [
  { stake: 0.95, share: 0.35 },
  { stake: 0.7, share: 0.3 },
  { stake: 0.45, share: 0.2 },
  { stake: 0.22, share: 0.1 },
  { stake: 0.08, share: 0.05 },
]

interface Bettor {
  readonly stake: number
  /** Log wealth from betting that scores are high, and that they are low. */
  readonly high: number
  readonly low: number
}

export interface Bets {
  readonly scores: number
  readonly total: number
  readonly squares: number
  readonly bettors: ReadonlyArray<Bettor>
}

export const noBets: Bets = {
  scores: 0,
  total: 0,
  squares: 0,
  bettors: BETTORS.map(({ stake, share }) => ({ stake, high: Math.log(share), low: Math.log(share) })),
}

export const withScore = (bets: Bets, score: number): Bets => ({
  scores: bets.scores + 1,
  total: bets.total + score,
  squares: bets.squares + score ** 2,
  bettors: bets.bettors.map(({ stake, high, low }) => ({
    stake,
    high: high + Math.log1p(stake * score),
    low: low + Math.log1p(-stake * score),
  })),
})

const wealth = (logs: ReadonlyArray<number>): number => Math.min(Number.MAX_VALUE, Math.exp(logSum(logs)))

/** An e-value against "the mean is at most `mean`". */
export const evidenceAbove = (bets: Bets, mean: number): number =>
  wealth(bets.bettors.map(({ stake, high }) => high - bets.scores * Math.log1p(stake * mean)))

/** An e-value against "the mean is at least `mean`". */
export const evidenceBelow = (bets: Bets, mean: number): number =>
  wealth(bets.bettors.map(({ stake, low }) => low - bets.scores * Math.log1p(-stake * mean)))

/** The means that the bets have not ruled out, or null before any score. */
export const intervalOf = (bets: Bets, level: number): Interval | null => {
  if (bets.scores === 0) return null
  const threshold = 2 / (1 - level)
  const estimate = bets.total / bets.scores
  return {
    estimate,
    low: boundary((mean) => evidenceAbove(bets, mean) >= threshold, -1, estimate),
    high: 0 - boundary((mean) => evidenceBelow(bets, -mean) >= threshold, -1, -estimate),
    level,
  }
}

/** Roughly how many more scores like those so far would multiply the evidence by `factor`, for a mean `gap` away. */
export const scoresToGrow = (bets: Bets, gap: number, factor: number): number => {
  const variance = (bets.squares + 0.25) / (bets.scores + 1) - (bets.total / (bets.scores + 1)) ** 2
  const distance = clamp(Math.abs(gap), 0.02, 1)
  const growth = Math.min(distance ** 2 / (2 * (variance + distance ** 2)), Math.log1p(distance))
  return Math.max(1, Math.ceil(Math.log(factor) / growth))
}
