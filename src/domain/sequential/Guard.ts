/**
 * The test of "it breaks nothing". It weighs no harm against two kinds, one task broken or every task eroded, and asks
 * for whichever rollout best tells them apart. That means the candidate first, and the base only after a failure.
 */
import type { Request } from "../experiment/Policy.js"
import { failures, noRuns, withRun, type Counts, type TaskCounts } from "../stats/Counts.js"
import { best, logSum, sum } from "../stats/numbers.js"
import { BASE, countPending } from "./Observation.js"
import * as Rates from "./rates.js"

export interface GuardedTask {
  readonly id: string
  readonly reachable: boolean
  readonly history?: Counts | undefined
  /** The agent is expected to fail it without the change. */
  readonly theme?: boolean | undefined
  /** The chance that the change helps on it. */
  readonly helped?: number | undefined
}

/** A task's counts under each hypothesis, for one kind of suite. */
interface Explanation {
  readonly unharmed: Rates.Fit
  readonly broken: Rates.Fit
  readonly eroded: Rates.Fit
  /** How likely the task is to pass well enough to break, relative to an ordinary one. */
  readonly breakable: number
}

/** The candidate's counts leave out rollouts that the change never reached. */
export interface Watch extends GuardedTask, TaskCounts {
  readonly reached: boolean
  readonly missed: number
  readonly explanations: ReadonlyArray<Explanation>
}

/** Chances before any rollout. */
export interface Suspicion {
  readonly broken: number
  readonly eroded: number
}

export interface Guard {
  readonly suspicion: Suspicion
  readonly tasks: ReadonlyArray<Watch>
}

const SUITES = [
  { weight: 0.8, prior: Rates.MOSTLY_PASSING },
  { weight: 0.2, prior: Rates.ANY_RATE },
]
const BROKEN_RATE = 0.1
const ERODED_SHARE = 0.6
const whenSolid = Rates.given((rate) => rate > 0.7)

type Kind = Pick<GuardedTask, "theme" | "helped">

const priorOf = (task: Kind & Rates.Sample, suite: Rates.Prior): Rates.Prior =>
  Rates.informed(task.theme ? Rates.MOSTLY_FAILING : suite, task.history)

/** Fits a task that the change scales by some share, unless it is one of those helped. */
const scaledFits = (task: Kind & TaskCounts, prior: Rates.Prior): ((share: number) => Rates.Fit) => {
  const { helped } = task
  const scaled = (share: number) => Rates.fit(prior, (rate) => rate * share, task)
  if (!helped) return scaled
  const cured = [0.5, 0.87].map((cure) => [helped / 2, Rates.fit(prior, Rates.curing(cure), task)] as const)
  return (share) => Rates.blend([[1 - helped, scaled(share)], ...cured])
}

const explanationsOf = Rates.remembered(
  ({ theme, helped }: Kind) => `${theme} ${helped}`,
  ({ theme, helped }, { base, candidate, history }) =>
    SUITES.map((suite): Explanation => {
      const task = { base, candidate, history, theme, helped }
      const prior = priorOf(task, suite.prior)
      const solid = whenSolid(prior)
      const fitScaled = scaledFits(task, prior)
      const unharmed = fitScaled(1)
      return {
        unharmed,
        broken: Rates.fit(solid.prior, () => BROKEN_RATE, task),
        // A theme's tasks mostly fail anyway, so they would say more about the size of the gain than about erosion.
        eroded: theme ? unharmed : fitScaled(ERODED_SHARE),
        breakable: solid.chance / whenSolid(suite.prior).chance,
      }
    }),
)

const explain = (task: Omit<Watch, "explanations">): Watch => ({ ...task, explanations: explanationsOf(task, task) })

export const startGuard = (tasks: ReadonlyArray<GuardedTask & Partial<TaskCounts>>, suspicion: Suspicion): Guard => ({
  suspicion,
  tasks: tasks.map((task) => explain({ base: noRuns, candidate: noRuns, ...task, reached: false, missed: 0 })),
})

const update = (guard: Guard, id: string, change: (task: Watch) => Watch): Guard => {
  const index = guard.tasks.findIndex((task) => task.id === id)
  const task = guard.tasks[index]
  return task === undefined ? guard : { ...guard, tasks: guard.tasks.with(index, change(task)) }
}

export const withOutcome = (guard: Guard, row: Request & { readonly pass: boolean }): Guard =>
  update(guard, row.task, (task) =>
    explain(
      row.arm === BASE
        ? { ...task, base: withRun(task.base, row.pass) }
        : { ...task, candidate: withRun(task.candidate, row.pass), reached: true },
    ),
  )

/** Notes a rollout of the task that the change never entered. */
export const withMiss = (guard: Guard, id: string): Guard =>
  update(guard, id, (task) => ({ ...task, missed: task.missed + 1 }))

/** Paths predict exposure imperfectly, so a task out of reach keeps some suspicion. */
const predictedReach = (task: Watch): number => (task.reachable ? 1 : 0.25)

const reach = (task: Watch): number => (task.reached ? 1 : predictedReach(task) * 0.05 ** task.missed)

/** What one more rollout of a task would be worth: the share of the chance of harm that it would settle. */
export interface Lead {
  readonly task: Watch
  readonly base: number
  readonly candidate: number
  /** The chance that this task is the one broken. */
  readonly broken: number
}

export interface Assessment {
  readonly harm: number
  /** The part of `harm` that is spread over the suite. */
  readonly erosion: number
  readonly leads: ReadonlyArray<Lead>
}

export const assess = ({ tasks, suspicion }: Guard): Assessment => {
  const candidates = sum(tasks, (task) => (task.theme ? 0.2 : 1) * predictedReach(task))
  const erodible = 1 - tasks.reduce((none, task) => none * (task.theme ? 1 : 1 - reach(task)), 1)
  const suites = SUITES.map(({ weight }, index) => {
    const rows = tasks.map((task) => ({ fits: task.explanations[index] as Explanation, reach: reach(task) }))
    const ratio = (harmed: Rates.Fit, { unharmed }: Explanation) =>
      Math.exp(Math.min(50, harmed.logLikelihood - unharmed.logLikelihood))
    const logErosion = sum(rows, ({ fits, reach }) => Math.log(1 - reach + reach * ratio(fits.eroded, fits)))
    return {
      rows,
      log: Math.log(weight) + sum(rows, ({ fits }) => fits.unharmed.logLikelihood),
      eroded: suspicion.eroded * erodible * Math.exp(Math.min(200, logErosion)),
      broken: rows.map(
        ({ fits, reach }) =>
          (suspicion.broken * reach * fits.breakable * ratio(fits.broken, fits)) / Math.max(1, candidates),
      ),
    }
  })
  const unharmed = 1 - suspicion.broken - suspicion.eroded
  const harmOf = (suite: { eroded: number; broken: ReadonlyArray<number> }) =>
    suite.eroded + sum(suite.broken, (odds) => odds)
  const total = logSum(suites.map((suite) => suite.log + Math.log(unharmed + harmOf(suite))))
  const weighted = suites.map(({ rows, log, eroded, broken }) => ({
    rows,
    eroded,
    broken,
    scale: Math.exp(log - total),
  }))
  const leads = tasks.map((task, index) => {
    const lead = { task, base: 0, candidate: 0, broken: 0 }
    for (const { rows, scale, eroded, broken } of weighted) {
      const row = rows[index]
      if (row === undefined) continue
      const ifBroken = scale * (broken[index] ?? 0)
      const ifEroded = scale * eroded * row.reach
      const { unharmed: before, broken: afterBreak, eroded: afterErosion } = row.fits
      lead.base +=
        ifBroken * Rates.separation(before.base, afterBreak.base) +
        ifEroded * Rates.separation(before.base, afterErosion.base)
      lead.candidate +=
        ifBroken * Rates.separation(before.candidate, afterBreak.candidate) +
        ifEroded * Rates.separation(before.candidate, afterErosion.candidate)
      lead.broken += ifBroken
    }
    return lead
  })
  return {
    harm: sum(weighted, (suite) => suite.scale * harmOf(suite)),
    erosion: sum(weighted, (suite) => suite.scale * suite.eroded),
    leads,
  }
}

/** Assesses on this experiment's rollouts alone wherever that would convict: history may steer, never decide. */
export const assessFairly = (guard: Guard, conviction: number): Assessment => {
  const steered = assess(guard)
  if (steered.harm < conviction || guard.tasks.every(({ history }) => history === undefined)) return steered
  const tasks = guard.tasks.map((task) =>
    task.base.runs + task.candidate.runs === 0 ? task : explain({ ...task, history: undefined }),
  )
  return assess({ ...guard, tasks })
}

/** The task that did worst against the base. It has passed there and failed with the change. */
export const worstHit = ({ leads }: Assessment): Watch | undefined =>
  best(
    leads.filter(({ task }) => task.base.passes > 0 && failures(task.candidate) > 0),
    ({ broken }) => broken,
  )?.task

export interface Probe extends Request {
  readonly worth: number
}

/** Most of what a rollout would tell is already on its way when a like one is pending. */
const REPEAT_DISCOUNT = 0.3

/** The most useful rollout that is not already pending. */
export const bestProbe = (
  leads: ReadonlyArray<Lead>,
  arm: string,
  pending: ReadonlyArray<Request> = [],
): Probe | undefined => {
  const probe = (task: string, arm: string, worth: number): Probe => ({
    task,
    arm,
    worth: worth * REPEAT_DISCOUNT ** countPending(pending, task, arm),
  })
  return best(
    leads.flatMap(({ task, base, candidate }) => [probe(task.id, arm, candidate), probe(task.id, BASE, base)]),
    ({ worth }) => worth,
  )
}

/** While harm is likelier than this, nothing is cleared. */
export const DOUBT = 0.3
/** Past this, harm is nearly settled, and more than a few rollouts in flight would be wasted. */
const NEARLY_SURE = 0.6
const NEGLIGIBLE = 1e-5

/** The next rollout that is worth `price`. Doubt is followed up at almost any price. */
export const worthRunning = (
  { harm, leads }: Pick<Assessment, "harm" | "leads">,
  options: { readonly arm: string; readonly pending: ReadonlyArray<Request>; readonly price: number },
): Request | undefined => {
  const { arm, pending, price } = options
  if (harm > NEARLY_SURE && pending.length >= 3) return undefined
  const probe = bestProbe(leads, arm, pending)
  const least = harm > DOUBT && pending.length === 0 ? NEGLIGIBLE : price
  return probe && probe.worth >= least ? { task: probe.task, arm: probe.arm } : undefined
}

/** Roughly how many more rollouts the guard will ask for. */
export const rolloutsLeft = ({ harm, leads }: Assessment, price: number): number =>
  Math.ceil(1.5 * leads.filter(({ candidate }) => candidate >= price).length + 5 * harm)

/** A task that always fails has nothing to lose. */
export const needsChecking = ({ reachable, reached, history }: Watch): boolean =>
  reached || (reachable && !(history !== undefined && history.runs >= 3 && history.passes === 0))

export const isChecked = (task: Watch): boolean => task.candidate.runs + task.missed > 0

/** How large a regression could have slipped through. Drops are in pass rate, from 0 to 1. */
export interface BlindSpot {
  /** Tasks outside the theme that ran with the change in their context. */
  readonly checked: number
  /** Tasks within its reach that never ran with it. */
  readonly unchecked: number
  /** The largest drop on a single task that the rollouts leave plausible. */
  readonly oneTask: number
  /** The largest share of their passes that all tasks together could plausibly have lost. */
  readonly everyTask: number
  /** The chance of either kind of harm, under the guard's model. */
  readonly harm: number
}

const DROPS = Array.from({ length: 20 }, (_, step) => (19.5 - step) / 20)

/** A drop is plausible while no harm explains the counts less than ten times better. */
const largestPlausible = (tasks: ReadonlyArray<Watch>): number => {
  const suites = SUITES.map(({ weight, prior }) => ({
    weight,
    fits: tasks.map((task) => scaledFits(task, priorOf(task, prior))),
  }))
  const logLikelihood = (drop: number) =>
    logSum(suites.map(({ weight, fits }) => Math.log(weight) + sum(fits, (fit) => fit(1 - drop).logLikelihood)))
  const floor = logLikelihood(0) - Math.log(10)
  return (DROPS.find((drop) => logLikelihood(drop) >= floor) ?? -0.025) + 0.025
}

export const blindSpot = (guard: Guard): BlindSpot => {
  const inReach = guard.tasks.filter((task) => needsChecking(task) && (task.reached || task.missed === 0))
  const checked = inReach.filter((task) => task.reached && !task.theme)
  const couldDrop = (task: Watch) =>
    Rates.fit(priorOf(task, Rates.MOSTLY_PASSING), Rates.unchanged, { base: task.base, candidate: noRuns }).base
  const unchecked = inReach.filter((task) => !isChecked(task)).length
  const single = (task: Watch) => largestPlausible([{ ...task, helped: 0 }]) * (task.base.runs ? couldDrop(task) : 1)
  return {
    checked: checked.length,
    unchecked,
    oneTask: unchecked > 0 ? 1 : checked.reduce((top, task) => Math.max(top, single(task)), 0),
    everyTask: checked.length + unchecked === 0 ? 0 : largestPlausible(checked),
    harm: assess(guard).harm,
  }
}
