/**
 * Beliefs about one task's pass rates, on a grid. They choose rollouts, size bets and judge harm.
 * No bound on a false verdict rests on them: a wrong belief costs rollouts.
 */
import { failures, noRuns, type Counts, type TaskCounts } from "../stats/Counts.js"
import { logSum, sum } from "../stats/numbers.js"

const GRID = [0.01, 0.07, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85, 0.93, 0.98]

/** A weight for each base pass rate on the grid. */
export type Prior = ReadonlyArray<number>

const normalised = (weights: Prior): Prior => {
  const total = sum(weights, (weight) => weight)
  return weights.map((weight) => weight / total)
}

/** Tasks picked because the agent fails them. */
export const MOSTLY_FAILING = normalised([14, 17, 18, 16, 12, 6, 4, 3, 3, 2, 2, 3])
/** A regression suite. */
export const MOSTLY_PASSING = normalised([5, 5, 4, 2, 2.5, 3, 3, 3.5, 4, 5, 20, 43])
export const ANY_RATE = normalised([12, 9, 8, 7, 7, 7, 7, 7, 7, 7, 9, 13])

/** A prior given that the rate passes some test, and the chance that it does. */
interface Part {
  readonly prior: Prior
  readonly chance: number
}

/** Narrows priors to the rates that pass `test`. */
export const given = (test: (rate: number) => boolean): ((prior: Prior) => Part) => {
  const parts = new WeakMap<Prior, Part>()
  return (prior) => {
    const known = parts.get(prior)
    if (known !== undefined) return known
    const kept = GRID.map((rate, index) => (test(rate) ? (prior[index] ?? 0) : 0))
    const part = { prior: normalised(kept), chance: sum(kept, (weight) => weight) }
    parts.set(prior, part)
    return part
  }
}

const logChance = (rate: number, counts: Counts): number =>
  counts.runs === 0 ? 0 : counts.passes * Math.log(rate) + failures(counts) * Math.log(1 - rate)

const MOST_HISTORY_RUNS = 8
const STALE_HISTORY = 0.05

const sharpened = (prior: Prior, history: Counts): Prior => {
  const weight = Math.min(1, MOST_HISTORY_RUNS / history.runs)
  const fresh = normalised(GRID.map((rate, index) => (prior[index] ?? 0) * Math.exp(weight * logChance(rate, history))))
  return fresh.map((share, index) => (1 - STALE_HISTORY) * share + STALE_HISTORY * (prior[index] ?? 0))
}

const informedPriors = new WeakMap<Counts, Map<Prior, Prior>>()

/** Earlier base runs sharpen a prior, but never so far that a few fresh ones cannot overrule them. */
export const informed = (prior: Prior, history: Counts = noRuns): Prior => {
  if (history.runs === 0) return prior
  const known = informedPriors.get(history) ?? new Map<Prior, Prior>()
  const result = known.get(prior) ?? sharpened(prior, history)
  informedPriors.set(history, known.set(prior, result))
  return result
}

/** How well a hypothesis explains a task's counts, and the pass rates that it then expects. */
export interface Fit {
  readonly logLikelihood: number
  readonly base: number
  readonly candidate: number
}

/** Averages hypotheses, each with its prior weight. */
export const blend = (parts: ReadonlyArray<readonly [weight: number, fit: Fit]>): Fit => {
  const weighted = parts.map((part) => Math.log(part[0]) + part[1].logLikelihood)
  const logLikelihood = logSum(weighted)
  let base = 0
  let candidate = 0
  parts.forEach((part, index) => {
    const share = Math.exp((weighted[index] ?? -Infinity) - logLikelihood)
    base += share * part[1].base
    candidate += share * part[1].candidate
  })
  return { logLikelihood, base, candidate }
}

// Working space for `fit`.
const changedRates = new Float64Array(GRID.length)
const logs = new Float64Array(GRID.length)

/** Fits the hypothesis that the candidate turns a base rate into `effect(rate)`. It is the planner's inner loop. */
export const fit = (prior: Prior, effect: (rate: number) => number, counts: TaskCounts): Fit => {
  let top = -Infinity
  for (let index = 0; index < GRID.length; index++) {
    if (!prior[index]) continue
    const rate = GRID[index] ?? 0
    const changed = effect(rate)
    const log = logChance(rate, counts.base) + logChance(changed, counts.candidate)
    changedRates[index] = changed
    logs[index] = log
    top = Math.max(top, log)
  }
  let total = 0
  let base = 0
  let candidate = 0
  for (let index = 0; index < GRID.length; index++) {
    if (!prior[index]) continue
    const weight = (prior[index] ?? 0) * Math.exp((logs[index] ?? 0) - top)
    total += weight
    base += weight * (GRID[index] ?? 0)
    candidate += weight * (changedRates[index] ?? 0)
  }
  return { logLikelihood: top + Math.log(total), base: base / total, candidate: candidate / total }
}

export const unchanged = (rate: number): number => rate

/** The effect of curing this share of the failures. */
export const curing = (share: number) => (rate: number) => rate + share * (1 - rate)

/** How well one rollout tells two pass rates apart: the squared Hellinger distance, from 0 to 1. */
export const separation = (a: number, b: number): number => 1 - Math.sqrt(a * b) - Math.sqrt((1 - a) * (1 - b))

const entropy = (rate: number): number => -rate * Math.log(rate) - (1 - rate) * Math.log(1 - rate)

/** The growth in log evidence to expect from one rollout whose arm is drawn by lot. */
export const information = ({ base, candidate }: Fit): number =>
  entropy((base + candidate) / 2) - (entropy(base) + entropy(candidate)) / 2

export interface Sample extends TaskCounts {
  readonly history?: Counts | undefined
}

const MOST_REMEMBERED = 5000

/** Most tasks share their few small counts, so a model's fits are kept. `nameOf` must tell models apart. */
export const remembered = <Model, Fits>(
  nameOf: (model: Model) => string,
  fitAll: (model: Model, sample: Sample) => Fits,
): ((model: Model, sample: Sample) => Fits) => {
  const known = new Map<string, Fits>()
  return (model, sample) => {
    const { base, candidate, history = noRuns } = sample
    const key = `${nameOf(model)} ${base.passes}/${base.runs} ${candidate.passes}/${candidate.runs} ${history.passes}/${history.runs}`
    let fits = known.get(key)
    if (fits === undefined) {
      if (known.size >= MOST_REMEMBERED) known.clear()
      known.set(key, (fits = fitAll(model, sample)))
    }
    return fits
  }
}
