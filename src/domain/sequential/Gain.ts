/**
 * The test of "it wins something".
 *
 * A fair lot picks each rollout's arm. Given the outcome, a bettor stakes part of its wealth on which arm that was:
 * on the candidate after a pass, on the base after a failure. If the candidate does nothing, the outcome says nothing
 * about the lot, so the bet is fair whatever the pass rates are and however they drift. Wealth that starts at 1 then
 * reaches `1 / alpha` with chance at most `alpha` (Ville's inequality).
 */
import { noBets, withScore, type Bets } from "../stats/Bets.js"
import { failures, noRuns, withRun, type Counts, type TaskCounts } from "../stats/Counts.js"
import { best, clamp, logSum, preferring, sum } from "../stats/numbers.js"
import type { Request } from "../experiment/Policy.js"
import { BASE, countPending, didLoad, type Observation } from "./Observation.js"
import * as Rates from "./rates.js"

/** One way in which a candidate might help: it cures `cure` of the failures on `reach` of the tasks with room to gain. */
interface Scenario {
  readonly weight: number
  readonly prior: Rates.Prior
  readonly cure: number
  readonly reach: number
}

interface Model {
  readonly name: string
  readonly scenarios: ReadonlyArray<Scenario>
}

/** More `patience` adds a slighter gain to those looked for. */
const modelFor = (themed: boolean, tasks: number, patience: number): Model => {
  const most = themed ? 0.95 : 0.6
  const few = Math.min(0.4, (themed ? 2.5 : 5) / tasks)
  const effects = [
    { weight: 0.5 / patience, cure: 0.87, reach: most },
    { weight: 0.3 / patience, cure: 0.5, reach: most },
    { weight: 0.2 / patience, cure: 0.87, reach: few },
    { weight: 1 - 1 / patience, cure: 0.5 / Math.sqrt(patience), reach: most },
  ].filter(({ weight }) => weight > 0)
  const priors = [
    { share: 0.8, prior: themed ? Rates.MOSTLY_FAILING : Rates.MOSTLY_PASSING },
    { share: 0.2, prior: Rates.ANY_RATE },
  ]
  const scenarios = priors.flatMap(({ share, prior }) =>
    effects.map((effect) => ({ ...effect, weight: share * effect.weight, prior })),
  )
  return { name: `${themed} ${few} ${patience}`, scenarios }
}

/** A task's counts under one scenario. */
interface Explanation {
  /** The task may be among those helped. */
  readonly open: Rates.Fit
  readonly logIfUnchanged: number
  readonly logChanceUnhelped: number
  /** The same chance before any rollout. */
  readonly logPriorUnhelped: number
}

interface GainTask extends TaskCounts {
  readonly id: string
  readonly history: Counts | undefined
  readonly explanations: ReadonlyArray<Explanation>
}

export interface Gain {
  readonly model: Model
  /** The candidate's counts hold only the passes in which it loaded. */
  readonly tasks: ReadonlyArray<GainTask>
  readonly wealth: number
  readonly threshold: number
  /** 1 at the default horizon, and growing with it. */
  readonly patience: number
  /** For the interval: +1 for a candidate pass or a base failure, otherwise -1. The mean is the effect. */
  readonly bets: Bets
  /** The odds that the candidate helps on some task, from even odds at the start. */
  readonly odds: number
  /** The chance of each scenario, if it helps. */
  readonly posterior: ReadonlyArray<number>
}

const SOLID_RATE = 0.8
const withRoom = Rates.given((rate) => rate < SOLID_RATE)
const whenSolid = Rates.given((rate) => rate >= SOLID_RATE)

/** The part of an explanation that all scenarios with one prior share. */
const withoutEffect = (general: Rates.Prior, task: Rates.Sample) => {
  const prior = Rates.informed(general, task.history)
  const room = withRoom(prior)
  const solid = [1 - room.chance, Rates.fit(whenSolid(prior).prior, Rates.unchanged, task)] as const
  const same = Rates.fit(room.prior, Rates.unchanged, task)
  return { general, room, solid, same, logIfUnchanged: Rates.blend([solid, [room.chance, same]]).logLikelihood }
}

const explanationsOf = Rates.remembered(
  ({ name }: Model) => name,
  ({ scenarios }, task) => {
    let shared: ReturnType<typeof withoutEffect> | undefined
    return scenarios.map(({ prior, cure, reach }): Explanation => {
      if (shared?.general !== prior) shared = withoutEffect(prior, task)
      const { room, solid, same, logIfUnchanged } = shared
      const unhelped = Rates.blend([solid, [room.chance * (1 - reach), same]])
      const open = Rates.blend([
        [1, unhelped],
        [room.chance * reach, Rates.fit(room.prior, Rates.curing(cure), task)],
      ])
      return {
        open,
        logIfUnchanged,
        logChanceUnhelped: unhelped.logLikelihood - open.logLikelihood,
        logPriorUnhelped: Math.log1p(-room.chance * reach),
      }
    })
  },
)

const explain = (model: Model, task: Omit<GainTask, "explanations">): GainTask => ({
  ...task,
  explanations: explanationsOf(model, task),
})

const logSomeHelped = (logNone: number) => Math.log(Math.max(1e-12, -Math.expm1(logNone)))

const weigh = ({ scenarios }: Model, tasks: ReadonlyArray<GainTask>) => {
  const logs = scenarios.map(({ weight }, index) => {
    const total = { open: 0, unhelped: 0, unhelpedBefore: 0, unchanged: 0 }
    for (const { explanations } of tasks) {
      const { open, logChanceUnhelped, logPriorUnhelped, logIfUnchanged } = explanations[index] as Explanation
      total.open += open.logLikelihood
      total.unhelped += logChanceUnhelped
      total.unhelpedBefore += logPriorUnhelped
      total.unchanged += logIfUnchanged
    }
    return {
      helps: Math.log(weight) + total.open + logSomeHelped(total.unhelped) - logSomeHelped(total.unhelpedBefore),
      nothing: Math.log(weight) + total.unchanged,
    }
  })
  const helps = logSum(logs.map((log) => log.helps))
  return {
    odds: Math.exp(helps - logSum(logs.map((log) => log.nothing))),
    posterior: logs.map((log) => Math.exp(log.helps - helps)),
  }
}

export const startGain = (
  tasks: ReadonlyArray<{ readonly id: string; readonly history: Counts | undefined }>,
  { themed, alpha, patience = 1 }: { readonly themed: boolean; readonly alpha: number; readonly patience?: number },
): Gain => {
  const model = modelFor(themed, tasks.length, patience)
  const explained = tasks.map(({ id, history }) => explain(model, { id, history, base: noRuns, candidate: noRuns }))
  return {
    model,
    tasks: explained,
    wealth: 1,
    threshold: 1 / alpha,
    patience,
    bets: noBets,
    ...weigh(model, explained),
  }
}

/** The pass rates to expect on a task if the candidate helps somewhere. */
const outlook = ({ posterior }: Gain, { explanations }: GainTask): Rates.Fit => {
  let base = 0
  let candidate = 0
  for (let index = 0; index < explanations.length; index++) {
    const { open } = explanations[index] as Explanation
    base += (posterior[index] ?? 0) * open.base
    candidate += (posterior[index] ?? 0) * open.candidate
  }
  return { logLikelihood: 0, base, candidate }
}

/** The share of the growth-optimal stake. Less than all of it, since the outlook is often too rosy. */
const CAUTION = 0.8
const LARGEST_STAKE = 0.95
/** How far one telling rollout moves the log of the wealth. Haste saves its stakes for such rollouts. */
const USUAL_SWING = 0.3
/** Haste never takes wealth below this, so a larger budget can still find a small gain. */
const RESERVE = 0.15

/**
 * Any stake from 0 to 1 keeps the bet fair, so this choice affects speed alone. Wealth is useless once the rollouts
 * run out and beyond the threshold, so the stake rises as `remaining` falls and never aims past the threshold.
 */
const stakeOn = (gain: Gain, { base, candidate }: Rates.Fit, pass: boolean, remaining: number): number => {
  const middle = (base + candidate) / 2
  const gap = Math.max(0, candidate - middle)
  const optimal = gap / (pass ? middle : 1 - middle)
  const swing = Math.max(USUAL_SWING, gap / Math.sqrt(middle * (1 - middle)))
  const distance = Math.log(gain.threshold / gain.wealth)
  const haste = remaining > 0 ? Math.sqrt((Math.PI * distance) / (2 * remaining)) / swing : 0
  const stake = Math.max(CAUTION * optimal, Math.min(haste * optimal, 1 - RESERVE / gain.wealth))
  return clamp(Math.min(stake, Math.expm1(distance) + 1e-9), 0, LARGEST_STAKE)
}

/** Settles the bet on a valid row whose arm was drawn by lot. `remaining` is how many more the plan has room for. */
export const observeGain = (gain: Gain, row: Observation, remaining: number): Gain => {
  const index = gain.tasks.findIndex(({ id }) => id === row.task)
  const task = gain.tasks[index]
  if (task === undefined) return gain
  const inBase = row.arm === BASE
  const favourable = row.pass !== inBase
  const unearned = !inBase && row.pass && didLoad(row) === false
  const stake = unearned ? 0 : stakeOn(gain, outlook(gain, task), row.pass, remaining)
  const counted = inBase
    ? { ...task, base: withRun(task.base, row.pass) }
    : { ...task, candidate: withRun(task.candidate, row.pass && !unearned) }
  const tasks = gain.tasks.with(index, explain(gain.model, counted))
  return {
    ...gain,
    tasks,
    wealth: gain.wealth * (favourable ? 1 + stake : 1 - stake),
    bets: withScore(gain.bets, favourable ? 1 : -1),
    ...weigh(gain.model, tasks),
  }
}

const runsIn = (gain: Gain, arm: keyof TaskCounts): number => sum(gain.tasks, (task) => task[arm].runs)

/** Wealth alone carries the guarantee. The rest keeps a run of base failures from passing for a win. */
export const isProven = (gain: Gain): boolean =>
  gain.wealth >= gain.threshold && gain.odds > 1 && gain.tasks.some(({ candidate }) => candidate.passes > 0)

const HOPELESS_ODDS = 0.1
/** No gain is ruled out before this many of its tasks, or all of them, have been tried. */
const FEWEST_TRIED = 8

/** Base passes, without one failure, after which there is taken to be no room. */
const SATURATION = 5

const isSaturated = (gain: Gain): boolean =>
  gain.tasks.every(({ base }) => base.runs > 0 && failures(base) === 0) &&
  runsIn(gain, "base") >= Math.max(SATURATION * gain.patience, 1.5 * gain.tasks.length)

const looksHopeless = (gain: Gain): boolean =>
  gain.odds < HOPELESS_ODDS || (gain.wealth <= RESERVE * 1.01 && gain.odds < 0.5) || isSaturated(gain)

/** It ran with the candidate, or passed without and so had nothing to gain. */
const isTried = ({ base, candidate }: GainTask): boolean => candidate.runs + base.passes > 0

export const isFutile = (gain: Gain, usable: (task: string) => boolean): boolean =>
  looksHopeless(gain) &&
  Math.min(runsIn(gain, "base"), runsIn(gain, "candidate")) >= 2 &&
  (gain.tasks.filter(isTried).length >= FEWEST_TRIED || gain.tasks.every((task) => isTried(task) || !usable(task.id)))

/** A task's first rollout with the candidate also serves the guard. */
const FIRST_LOOK = 1.5

/** The task on which a rollout should add the most evidence. */
export const mostTelling = (
  gain: Gain,
  pending: ReadonlyArray<Request>,
  usable: (task: string) => boolean,
): string | undefined => {
  const tasks = gain.tasks.filter(({ id }) => usable(id))
  const worth = (task: GainTask) =>
    (Rates.information(outlook(gain, task)) * (task.candidate.runs === 0 ? FIRST_LOOK : 1)) /
    (1 + countPending(pending, task.id) / 2)
  return best(looksHopeless(gain) ? preferring(tasks, (task) => !isTried(task)) : tasks, worth)?.id
}

/** Roughly how many more rollouts would prove the gain, if there is one. */
export const rolloutsToProve = (gain: Gain): number => {
  const growth = gain.tasks.reduce((top, task) => Math.max(top, Rates.information(outlook(gain, task))), 0.005)
  return Math.max(1, Math.ceil(Math.log(gain.threshold / gain.wealth) / growth))
}

/** With the luckiest lots and a perfect candidate. */
export const fewestRolloutsToProve = (alpha: number): number => Math.ceil(-Math.log(alpha) / Math.log1p(LARGEST_STAKE))
