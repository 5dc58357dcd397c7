/** What every sequential policy can say at any moment. It is plain JSON. */
import { pooled, type Counts, type TaskCounts } from "../stats/Counts.js"
import { evidenceBeyondChance, type Interval } from "../stats/difference.js"
import { sum } from "../stats/numbers.js"
import { count, percent } from "../wording.js"
import type { BlindSpot } from "./Guard.js"
import { cellOf, isAbandoned, totalOf, type Ledger, type Measure } from "./Ledger.js"
import { BASE } from "./Observation.js"

/** Earlier base-arm counts by task, under the same fingerprints. They steer sampling and are never evidence. */
export type History = Readonly<Record<string, Counts>>

export const historyOf = (history: History | undefined, task: string): Counts | undefined =>
  history !== undefined && Object.hasOwn(history, task) ? history[task] : undefined

export interface TaskSummary extends TaskCounts {
  readonly id: string
  readonly role: "theme" | "guard" | "holdout"
  /** Rollouts in which the change loaded; null if that is unknown. */
  readonly loaded: number | null
  readonly invalid: number
  readonly abandoned: boolean
}

/** Means for one rollout, over the tasks that ran in both arms. */
export interface UsageDifference {
  readonly base: number
  readonly candidate: number
  /** Relative to the base: -0.2 is a fifth less. Null when the base used none. */
  readonly change: number | null
}

export interface Summary<Verdict extends string, Cause extends string> {
  readonly arm: string
  readonly verdict: Verdict | "INCONCLUSIVE"
  readonly cause: Cause | "Undecided"
  /** Whole sentences. The first gives the cause. */
  readonly reasons: ReadonlyArray<string>
  /** Of this arm and the base, invalid ones included. */
  readonly rollouts: number
  readonly invalid: number
  readonly tasks: ReadonlyArray<TaskSummary>
  /** Valid whenever the experiment stops. Null before any evidence. */
  readonly effect: Interval | null
  readonly blindSpot: BlindSpot
  readonly usage: Readonly<Record<Measure, UsageDifference | null>>
  /** An e-value for the policy's main claim, and the value that proves it. */
  readonly evidence: { readonly value: number; readonly threshold: number }
  /** A rough estimate; zero once there is a verdict. */
  readonly furtherRollouts: number
  /** The base arm no longer behaves as its history says. */
  readonly drift: boolean
}

/** The rollouts that a design should take, before any has run. */
export interface Forecast {
  /** No smaller budget can reach a favourable verdict. */
  readonly minimum: number
  readonly expected: number
}

const usageOf = (ledger: Ledger, arm: string, measure: Measure): UsageDifference | null => {
  const pairs = [...(ledger.arms.get(arm) ?? [])]
    .map(([task, cell]) => ({ base: cellOf(ledger, BASE, task)[measure], candidate: cell[measure] }))
    .filter(({ base, candidate }) => base.rows > 0 && candidate.rows > 0)
  if (pairs.length === 0) return null
  const mean = (side: keyof TaskCounts) => sum(pairs, (pair) => pair[side].amount / pair[side].rows) / pairs.length
  const [base, candidate] = [mean("base"), mean("candidate")]
  return { base, candidate, change: base === 0 ? null : candidate / base - 1 }
}

const countsIn = (ledger: Ledger, arm: string, task: string): Counts => {
  const { passes, runs } = cellOf(ledger, arm, task)
  return { passes, runs }
}

export const countsFor = (ledger: Ledger, arm: string, task: string): TaskCounts => ({
  base: countsIn(ledger, BASE, task),
  candidate: countsIn(ledger, arm, task),
})

/** The part of a summary that is bookkeeping. `loadsIn` is the arm that holds the item under test. */
export const tally = (options: {
  readonly ledger: Ledger
  readonly arm: string
  readonly loadsIn: string
  readonly tasks: ReadonlyArray<Pick<TaskSummary, "id" | "role">>
  readonly history: History | undefined
}) => {
  const { ledger, arm } = options
  const tasks = options.tasks.map(({ id, role }): TaskSummary => {
    const { loaded, unloaded } = cellOf(ledger, options.loadsIn, id)
    return {
      id,
      role,
      ...countsFor(ledger, arm, id),
      loaded: loaded + unloaded === 0 ? null : loaded,
      invalid: cellOf(ledger, BASE, id).invalid + cellOf(ledger, arm, id).invalid,
      abandoned: isAbandoned(ledger, arm, id),
    }
  })
  const thenAndNow = tasks.flatMap(({ id, base }) => {
    const then = historyOf(options.history, id)
    return then ? [{ base: then, candidate: base }] : []
  })
  const invalid = sum(tasks, (task) => task.invalid)
  return {
    arm,
    rollouts: totalOf(ledger, BASE, "runs") + totalOf(ledger, arm, "runs") + invalid,
    invalid,
    tasks,
    usage: {
      tokens: usageOf(ledger, arm, "tokens"),
      costUsd: usageOf(ledger, arm, "costUsd"),
      secs: usageOf(ledger, arm, "secs"),
    },
    drift: evidenceBeyondChance(thenAndNow, 0.005).beyondChance !== null,
  }
}

export const points = (share: number): string => count(Math.round(share * 100), "point")

const fraction = ({ passes, runs }: Counts): string => `${passes} of ${runs}`

/** Such as "5 of 6 with the change, 1 of 7 without". */
export const contrast = (tasks: ReadonlyArray<TaskCounts>): string =>
  `${fraction(pooled(tasks.map((task) => task.candidate)))} with the change, ` +
  `${fraction(pooled(tasks.map((task) => task.base)))} without`

/** A bound this large rules nothing out. */
const VACUOUS = 0.9

export const describeBlindSpot = ({ checked, unchecked, oneTask, everyTask }: BlindSpot): string => {
  if (checked + unchecked === 0) return "It entered no other task, so there was nothing for it to break."
  const bounds = [
    ...(oneTask < VACUOUS ? [`a drop of up to ${points(oneTask)} on one task`] : []),
    ...(checked > 1 && everyTask < VACUOUS
      ? [`a loss of up to ${percent(everyTask)} of the passes across them all`]
      : []),
  ]
  const gap =
    unchecked > 0
      ? `${count(unchecked, "task")} within its reach never ran with it, so a break there would not show.`
      : "Some ran too seldom to rule out a break."
  return [
    checked > 0 && `No regression showed on the ${count(checked, "task")} checked.`,
    bounds.length > 0 && `That could have missed ${bounds.join(", or ")}.`,
    oneTask >= VACUOUS && gap,
  ]
    .filter(Boolean)
    .join(" ")
}

export const TOO_MANY_INVALID = "Too many rollouts stayed invalid after their retries, so nothing was measured."

/** Warnings that apply whatever the verdict. */
export const caveats = ({ tasks, drift }: Pick<Summary<string, string>, "tasks" | "drift">): ReadonlyArray<string> => {
  const abandoned = tasks.filter((task) => task.abandoned).map(({ id }) => id)
  return [
    ...(abandoned.length > 0
      ? [`Left out because their rollouts kept coming back invalid: ${abandoned.join(", ")}.`]
      : []),
    ...(drift ? ["The base arm passes at a different rate than in earlier runs: the model may have drifted."] : []),
  ]
}
