/** What two identical arms reveal about a suite. */
import { failures, pooled, rate, type Counts, type TaskCounts } from "./Counts.js"
import { evidenceBeyondChance, passRateDifference, type Interval } from "./difference.js"
import { boundary, sum } from "./numbers.js"

export interface CalibrationTask extends TaskCounts {
  readonly id: string
}

/** `saturated` always passed and `failing` never did. Fewer than two runs leave a task `unmeasured`. */
export type TaskKind = "saturated" | "flaky" | "failing" | "unmeasured"

export interface Calibration {
  readonly tasks: ReadonlyArray<Counts & { readonly id: string; readonly kind: TaskKind }>
  readonly passRate: number | null
  /** The chance that two runs of one task disagree. */
  readonly disagreement: number | null
  /** The standard deviation of the difference in pass rate between identical arms, with one run of each task in each. */
  readonly noise: number | null
  /** What the two arms differed by. The truth is zero. */
  readonly difference: Interval | null
  /** They differed by more than chance allows, so something besides the harness tells the arms apart. */
  readonly armsDiffer: boolean
  /** The smallest change in pass rate that the budget shows four times in five; null if none would do. */
  readonly detectable: {
    readonly budget: number
    /** On the tasks with room to gain, where `evaluate` spends its rollouts. */
    readonly onFailingTasks: number | null
    /** Averaged over the whole suite, as `compare` measures it. */
    readonly onSuite: number | null
  }
}

const kindOf = (counts: Counts): TaskKind => {
  if (counts.runs < 2) return "unmeasured"
  return failures(counts) === 0 ? "saturated" : counts.passes === 0 ? "failing" : "flaky"
}

const Z_POWER = 0.84

/** Whether a bettor who gains `growth` a step, give or take `spread`, reaches `evidence` four times in five. */
const reaches = (steps: number, growth: number, spread: number, evidence: number): boolean =>
  steps * growth - Z_POWER * spread * Math.sqrt(steps) >= Math.log(evidence)

const smallest = (detects: (effect: number) => boolean, most: number): number | null =>
  most > 0 && detects(most) ? boundary((effect) => !detects(effect), 0, most) : null

/** Learning the pass rates costs the bettors about this factor of their wealth. */
const LEARNING = 2

/** The policies expect some noise, and stop before they would find the tiny effects that a noiseless suite allows. */
const LEAST_NOISE = 0.2

/** The smallest rise from `baseRate` that betting on `rollouts` single rollouts shows. */
const detectableGain = (baseRate: number, rollouts: number): number | null =>
  smallest((gain) => {
    const middle = baseRate + gain / 2
    const outcomes = [baseRate, baseRate + gain]
      .flatMap((pass) => [
        { chance: pass / 2, log: Math.log(pass / middle) },
        { chance: (1 - pass) / 2, log: Math.log((1 - pass) / (1 - middle)) },
      ])
      .filter(({ chance }) => chance > 0)
    const growth = sum(outcomes, ({ chance, log }) => chance * log)
    const spread = Math.sqrt(sum(outcomes, ({ chance, log }) => chance * (log - growth) ** 2))
    return reaches(rollouts, growth, spread, 20 * LEARNING)
  }, 1 - baseRate)

/** The smallest mean difference that betting on `pairs` pairs shows, in either direction. */
const detectableDifference = (disagreement: number, pairs: number): number | null =>
  smallest((effect) => {
    const split = effect + disagreement * (1 - effect)
    const [wins, losses] = [(split + effect) / 2, (split - effect) / 2]
    const stake = Math.min(0.95, effect / split)
    const [won, lost] = [Math.log1p(stake), Math.log1p(-stake)]
    const growth = wins * won + losses * lost
    const spread = Math.sqrt(Math.max(0, wins * won ** 2 + losses * lost ** 2 - growth ** 2))
    return reaches(pairs, growth, spread, 40 * LEARNING)
  }, 1)

/** Reads an A/A run: `base` and `candidate` are the same harness. `budget` is in rollouts. */
export const calibrate = (rows: ReadonlyArray<CalibrationTask>, budget: number): Calibration => {
  const tasks = rows.map(({ id, base, candidate }) => {
    const counts = pooled([base, candidate])
    return { id, ...counts, kind: kindOf(counts) }
  })
  const measured = tasks.filter(({ kind }) => kind !== "unmeasured")
  const withRoom = measured.filter(({ kind }) => kind !== "saturated")
  const mean = (of: ReadonlyArray<Counts>, value: (counts: Counts) => number) =>
    of.length === 0 ? null : sum(of, value) / of.length
  const disagreement = mean(measured, (task) => (2 * task.passes * failures(task)) / (task.runs * (task.runs - 1)))
  const failingRate = mean(withRoom, rate)
  return {
    tasks,
    passRate: mean(measured, rate),
    disagreement,
    noise: disagreement === null ? null : Math.sqrt(disagreement / measured.length),
    difference: passRateDifference(rows),
    armsDiffer: evidenceBeyondChance(rows, 0.025).beyondChance !== null,
    detectable: {
      budget,
      onFailingTasks: failingRate === null ? null : detectableGain(Math.max(LEAST_NOISE, failingRate), budget),
      onSuite:
        disagreement === null
          ? null
          : detectableDifference(Math.max(LEAST_NOISE, disagreement), Math.floor(budget / 2)),
    },
  }
}
