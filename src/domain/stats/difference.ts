/** Two arms compared after a number of rollouts fixed in advance. For a run that stops on its results, see `Bets`. */
import { rate, ranInBoth, type Counts, type TaskCounts } from "./Counts.js"
import { clamp, logSum, sum } from "./numbers.js"

/** A difference in pass rate, candidate minus base, from -1 to 1. */
export interface Interval {
  readonly estimate: number
  readonly low: number
  readonly high: number
  /** The chance that such an interval holds the true difference. */
  readonly level: number
}

const Z_95 = 1.96

/** The mean difference of the tasks that ran in both arms, or null without any. */
export const meanDifference = (tasks: ReadonlyArray<TaskCounts>): number | null => {
  const measured = tasks.filter(ranInBoth)
  return measured.length === 0 ? null : sum(measured, difference) / measured.length
}

const difference = ({ base, candidate }: TaskCounts): number => rate(candidate) - rate(base)

const varianceOfRate = (counts: Counts): number => (rate(counts) * (1 - rate(counts))) / (counts.runs - 1)

/** One run shows no spread, so the squared difference stands in: on average it is never too small. */
const variance = (task: TaskCounts): number =>
  task.base.runs > 1 && task.candidate.runs > 1
    ? varianceOfRate(task.base) + varianceOfRate(task.candidate)
    : difference(task) ** 2

/**
 * A 95% interval for the mean difference on these tasks, or null if none ran in both arms.
 * One imagined win and one imagined loss keep it honest when every run agrees.
 */
export const passRateDifference = (tasks: ReadonlyArray<TaskCounts>): Interval | null => {
  const estimate = meanDifference(tasks)
  if (estimate === null) return null
  const measured = tasks.filter(ranInBoth)
  const pairs = measured.length ** 2 / sum(measured, ({ base, candidate }) => (1 / base.runs + 1 / candidate.runs) / 2)
  const centre = (estimate * pairs) / (pairs + 2)
  const radius = (Z_95 * Math.sqrt((pairs / measured.length) ** 2 * sum(measured, variance) + 2)) / (pairs + 2)
  return {
    estimate,
    low: clamp(centre - radius, -1, estimate),
    high: clamp(centre + radius, estimate, 1),
    level: 0.95,
  }
}

const logChoose = (n: number, k: number): number => {
  let log = 0
  for (let step = 1; step <= k; step++) log += Math.log((n - k + step) / step)
  return log
}

/** The chance of each number of candidate passes if the task's outcomes were dealt to the arms at random. */
const dealt = ({ base, candidate }: TaskCounts): ReadonlyArray<number> => {
  const passes = base.passes + candidate.passes
  const logs = Array.from({ length: Math.min(passes, candidate.runs) + 1 }, (_, own) =>
    passes - own > base.runs ? -Infinity : logChoose(candidate.runs, own) + logChoose(base.runs, passes - own),
  )
  const total = logSum(logs)
  return logs.map((log) => Math.exp(log - total))
}

const convolve = (a: ReadonlyArray<number>, b: ReadonlyArray<number>): ReadonlyArray<number> =>
  Array.from({ length: a.length + b.length - 1 }, (_, total) => sum(b, (chance, own) => chance * (a[total - own] ?? 0)))

export interface ChanceTest {
  /** How often two identical arms would favour the candidate at least this much. */
  readonly pBetter: number
  /** How often they would favour the base at least this much. */
  readonly pWorse: number
  /** The direction whose one-sided p-value is at most `alpha`, if either. */
  readonly beyondChance: "better" | "worse" | null
}

/** An exact permutation test, task by task. */
export const evidenceBeyondChance = (tasks: ReadonlyArray<TaskCounts>, alpha = 0.05): ChanceTest => {
  const measured = tasks.filter(ranInBoth)
  const chances = measured.map(dealt).reduce(convolve, [1])
  const seen = sum(measured, ({ candidate }) => candidate.passes)
  // Rounded, so that a p-value of exactly 1 in 20 is not pushed past 0.05 by floating point.
  const mass = (part: ReadonlyArray<number>) => Number(sum(part, (chance) => chance).toPrecision(10))
  const pBetter = mass(chances.slice(seen))
  const pWorse = mass(chances.slice(0, seen + 1))
  return { pBetter, pWorse, beyondChance: pBetter <= alpha ? "better" : pWorse <= alpha ? "worse" : null }
}
