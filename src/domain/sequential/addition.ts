/** KEEP or KILL for candidates that share a base arm: each must win something, break nothing, and have loaded. */
import type { Policy, Request } from "../experiment/Policy.js"
import { failures, pooled } from "../stats/Counts.js"
import { lot, shuffled } from "../stats/lot.js"
import { best, clamp, preferring } from "../stats/numbers.js"
import * as Gain from "./Gain.js"
import * as Guard from "./Guard.js"
import { cellOf, emptyLedger, isAbandoned, isMostlyInvalid, record, totalOf, type Ledger } from "./Ledger.js"
import { BASE, countPending, type Observation } from "./Observation.js"
import { historyOf, type History } from "./Summary.js"

export interface AdditionTask {
  readonly id: string
  /** The candidate is meant to help here. If no task says so, every reachable one is searched. */
  readonly theme: boolean
  /** Its paths suggest that the candidate will load. */
  readonly reachable: boolean
  /** Never evidence of the gain. It is run afterwards, to see whether the gain carries over. */
  readonly holdout?: boolean | undefined
}

export interface Candidate {
  readonly arm: string
  readonly tasks: ReadonlyArray<AdditionTask>
}

/** Frozen with the experiment: a replay needs the same design. */
export interface AdditionDesign {
  /** Draws the arms' lots. Choose it at random for each experiment. */
  readonly seed: number
  readonly candidates: ReadonlyArray<Candidate>
  readonly history?: History | undefined
  /** The chance of keeping any candidate that does nothing. Default 0.05. */
  readonly alpha?: number | undefined
  /**
   * The rollouts that the policy aims to decide a candidate within. Default 60. It is no cap, and must stay the same
   * when a run resumes with a larger budget. A longer horizon looks for smaller gains and guards more tasks.
   */
  readonly horizon?: number | undefined
}

export type AdditionOutcome =
  | { readonly verdict: "KEEP"; readonly cause: "Helped" }
  | { readonly verdict: "KILL"; readonly cause: "DidNotHelp" | "NeverLoaded" | "Regressed" }
  | { readonly verdict: "RERUN"; readonly cause: "NothingCouldGain" | "TooManyInvalid" }

/** One outcome for each candidate, in the design's order. */
export type AdditionVerdict = ReadonlyArray<AdditionOutcome & { readonly arm: string }>

/** Where one candidate stands. */
export interface Trial extends Candidate {
  /** It stops changing once the gain is proven. */
  readonly gain: Gain.Gain
  readonly sought: ReadonlySet<string>
  readonly proven: boolean
  readonly guard: Guard.Guard
  readonly assessment: Guard.Assessment
  /** The holdout tasks to run once the gain is proven. */
  readonly holdout: ReadonlyArray<string>
  /** Valid rows of this arm and the base. */
  readonly spent: number
  readonly outcome: AdditionOutcome | undefined
}

export interface AdditionState {
  readonly design: AdditionDesign
  readonly ledger: Ledger
  readonly trials: ReadonlyArray<Trial>
}

const DEFAULT_HORIZON = 60
const SUSPICION: Guard.Suspicion = { broken: 0.2, eroded: 0.07 }
const CONVICTION = 0.9
/** The chance of harm that a guard rollout must settle to be worth running, at the default horizon. */
const PRICE = 0.0015
/** Every reachable task runs with the candidate before a KEEP; once the horizon is all but spent, this many do. */
const FEWEST_CHECKED = 6
const LAST_ROLLOUTS = 2
const HOLDOUT_PAIRS = 4

export const horizonOf = (design: AdditionDesign): number => design.horizon ?? DEFAULT_HORIZON

const patienceOf = (design: AdditionDesign): number => Math.max(1, horizonOf(design) / DEFAULT_HORIZON)

export const alphaEach = (design: AdditionDesign): number => (design.alpha ?? 0.05) / design.candidates.length

const startTrial = (design: AdditionDesign, candidate: Candidate): Trial => {
  const tasks = shuffled(candidate.tasks, design.seed).map(({ id, theme, reachable, holdout }) => ({
    id,
    theme,
    reachable,
    holdout,
    history: historyOf(design.history, id),
  }))
  const open = tasks.filter((task) => !task.holdout)
  const themed = open.some((task) => task.theme)
  const searched = themed ? open.filter((task) => task.theme) : preferring(open, (task) => task.reachable)
  const sought = new Set(searched.map(({ id }) => id))
  const guard = Guard.startGuard(
    tasks.map((task) => ({
      ...task,
      reachable: task.reachable || sought.has(task.id),
      theme: themed && sought.has(task.id),
      helped: sought.has(task.id) && themed ? 0.8 : sought.has(task.id) || task.holdout ? 0.3 : 0,
    })),
    SUSPICION,
  )
  const holdout = tasks.filter((task) => task.holdout && (task.theme || task.reachable))
  return {
    ...candidate,
    gain: Gain.startGain(searched, { themed, alpha: alphaEach(design), patience: patienceOf(design) }),
    sought,
    proven: false,
    guard,
    assessment: Guard.assess(guard),
    holdout: preferring(holdout, (task) => task.theme)
      .slice(0, HOLDOUT_PAIRS)
      .map(({ id }) => id),
    spent: 0,
    outcome: searched.length === 0 ? { verdict: "RERUN", cause: "NothingCouldGain" } : undefined,
  }
}

const holdoutRunsEach = (trial: Trial): number => Math.min(3, Math.floor(HOLDOUT_PAIRS / trial.holdout.length))

/** The holdout rollouts that are neither settled nor pending. */
export const holdoutOwed = (ledger: Ledger, trial: Trial, pending: ReadonlyArray<Request>): ReadonlyArray<Request> =>
  trial.holdout
    .filter((task) => !isAbandoned(ledger, trial.arm, task))
    .flatMap((task) =>
      [trial.arm, BASE].flatMap((arm) => {
        const done = cellOf(ledger, arm, task).runs + countPending(pending, task, arm)
        return Array.from({ length: Math.max(0, holdoutRunsEach(trial) - done) }, (_, run) => ({
          request: { task, arm },
          round: done + run,
        }))
      }),
    )
    .sort((a, b) => a.round - b.round)
    .map(({ request }) => request)

/** Whether the horizon is all but spent, so that one more rollout may cost the verdict. Past it, the hurry is over. */
const isLastMinute = (design: AdditionDesign, spent: number): boolean =>
  spent >= horizonOf(design) - LAST_ROLLOUTS && spent <= horizonOf(design)

const priceOf = (design: AdditionDesign, spent: number): number =>
  isLastMinute(design, spent) ? Infinity : PRICE / patienceOf(design)

export const fewestChecked = (trial: Trial): number =>
  Math.min(FEWEST_CHECKED, trial.guard.tasks.filter(Guard.needsChecking).length)

/** A task on which the candidate's rollouts were all invalid. Only the base can tell whose fault that is. */
const unrunnable = (ledger: Ledger, { tasks, arm }: Trial): ReadonlyArray<string> =>
  tasks
    .map(({ id }) => id)
    .filter((id) => {
      const { abandoned, runs } = cellOf(ledger, arm, id)
      return abandoned && runs === 0 && !cellOf(ledger, BASE, id).abandoned
    })

const guardRequest = (state: AdditionState, trial: Trial, pending: ReadonlyArray<Request>): Request | undefined => {
  const { design, ledger } = state
  const { arm, assessment } = trial
  const spent = trial.spent + pending.length
  const leads = assessment.leads.filter(
    ({ task }) => !isAbandoned(ledger, arm, task.id) && (trial.proven || !trial.sought.has(task.id)),
  )
  const probe = Guard.worthRunning({ ...assessment, leads }, { arm, pending, price: priceOf(design, spent) })
  if (probe) return probe

  const blame = unrunnable(ledger, trial).find(
    (task) => cellOf(ledger, BASE, task).runs + countPending(pending, task, BASE) === 0,
  )
  if (blame !== undefined) return { task: blame, arm: BASE }

  const covered = (task: Guard.Watch) => Guard.isChecked(task) || countPending(pending, task.id, arm) > 0
  const enough = trial.guard.tasks.filter((task) => Guard.needsChecking(task) && covered(task)).length >= FEWEST_CHECKED
  if (enough && isLastMinute(design, spent)) return undefined
  const unchecked = leads.filter(({ task }) => Guard.needsChecking(task) && !covered(task))
  const lead = best(unchecked, ({ candidate }) => candidate)
  return lead && { task: lead.task.id, arm }
}

const withoutGain = (ledger: Ledger, { arm, gain }: Trial): AdditionOutcome => {
  const cellsIn = (each: string) => gain.tasks.map(({ id }) => cellOf(ledger, each, id))
  if (cellsIn(arm).every(({ runs, unloaded }) => unloaded === runs)) return { verdict: "KILL", cause: "NeverLoaded" }
  return failures(pooled([...cellsIn(BASE), ...cellsIn(arm)])) === 0
    ? { verdict: "RERUN", cause: "NothingCouldGain" }
    : { verdict: "KILL", cause: "DidNotHelp" }
}

const decide = (state: AdditionState, trial: Trial): AdditionOutcome | undefined => {
  const { ledger } = state
  const { arm, assessment } = trial
  const tooManyInvalid = { verdict: "RERUN", cause: "TooManyInvalid" } as const
  if (assessment.harm >= CONVICTION && Guard.worstHit(assessment)) return { verdict: "KILL", cause: "Regressed" }
  if (isMostlyInvalid(ledger, arm)) return tooManyInvalid
  if (!trial.proven) {
    const usable = (task: string) => !isAbandoned(ledger, arm, task)
    if (!trial.gain.tasks.some(({ id }) => usable(id))) return tooManyInvalid
    return Gain.isFutile(trial.gain, usable) ? withoutGain(ledger, trial) : undefined
  }
  if (holdoutOwed(ledger, trial, []).length > 0 || guardRequest(state, trial, [])) return undefined
  // A candidate that makes a task unrunnable, or hides a doubt that way, has not been shown to break nothing.
  const spoiled = unrunnable(ledger, trial).length > 0
  const blocked =
    assessment.harm > Guard.DOUBT && totalOf(ledger, arm, "invalid") + totalOf(ledger, BASE, "invalid") > 0
  return spoiled || blocked ? tooManyInvalid : { verdict: "KEEP", cause: "Helped" }
}

/** Whether rollouts of this task are drawn by lot between the base and this candidate. */
const seeksGain = (ledger: Ledger, trial: Trial, task: string): boolean =>
  trial.outcome === undefined && !trial.proven && trial.sought.has(task) && !isAbandoned(ledger, trial.arm, task)

/** The share of the horizon that the gain may use; the rest is the guard's. */
const GAIN_SHARE = 0.87

const learn = (state: AdditionState, trial: Trial, row: Observation): Trial => {
  const remaining = Math.ceil(horizonOf(state.design) * GAIN_SHARE) - trial.spent
  const gain = seeksGain(state.ledger, trial, row.task)
    ? Gain.observeGain(trial.gain, row, remaining > 0 ? Math.max(3, remaining) : 0)
    : trial.gain
  const missed = row.arm !== BASE && row.exposed === false
  const guard = missed ? Guard.withMiss(trial.guard, row.task) : Guard.withOutcome(trial.guard, row)
  return {
    ...trial,
    gain,
    proven: Gain.isProven(gain),
    guard,
    assessment: Guard.assessFairly(guard, CONVICTION),
    spent: trial.spent + 1,
  }
}

const observe = (before: AdditionState, row: Observation): AdditionState => {
  const state = { ...before, ledger: record(before.ledger, row) }
  const trials = before.trials.map((trial) => {
    if (trial.outcome !== undefined || (row.arm !== BASE && row.arm !== trial.arm)) return trial
    const learned = row.valid ? learn(before, trial, row) : trial
    return { ...learned, outcome: decide(state, learned) }
  })
  return { ...state, trials }
}

/** Rollouts in flight at the stop are wasted, so only part of those that a proof should take are launched at once. */
const IN_FLIGHT_SHARE = 0.6
const mostInFlight = (design: AdditionDesign): number => Math.max(4, horizonOf(design) / 8)
/** Idle workers start on the guard once a gain is this likely. */
const PROMISING_ODDS = 30

/** What one candidate would run next. On a task where it seeks a gain, a lot then picks the arm. */
const wish = (state: AdditionState, trial: Trial, pending: ReadonlyArray<Request>): Request | undefined => {
  if (trial.proven) return holdoutOwed(state.ledger, trial, pending)[0] ?? guardRequest(state, trial, pending)
  const drawn = pending.filter(({ task }) => trial.sought.has(task)).length
  if (drawn >= clamp(IN_FLIGHT_SHARE * Gain.rolloutsToProve(trial.gain), 2, mostInFlight(state.design))) {
    return trial.gain.odds > PROMISING_ODDS ? guardRequest(state, trial, pending) : undefined
  }
  const task = Gain.mostTelling(trial.gain, pending, (id) => seeksGain(state.ledger, trial, id))
  return task === undefined ? undefined : { task, arm: trial.arm }
}

/**
 * A candidate bets on every base row of the tasks where it seeks a gain, so no such row may be launched except by a
 * lot that it was in. Candidates only ever stop seeking, so those that bet on a row were all in its lot.
 */
const drawArm = (state: AdditionState, wished: Request, launch: number): Request => {
  const seekers = state.trials.filter((trial) => seeksGain(state.ledger, trial, wished.task)).map(({ arm }) => arm)
  const arms = [BASE, ...seekers]
  if (!arms.includes(wished.arm)) return wished
  return { task: wished.task, arm: arms[Math.floor(lot(state.design.seed, launch) * arms.length)] ?? BASE }
}

const next = (state: AdditionState, pending: ReadonlyArray<Request>): Request | undefined => {
  const waiting = state.trials
    .filter((trial) => trial.outcome === undefined)
    .map((trial) => ({ trial, own: pending.filter(({ arm }) => arm === BASE || arm === trial.arm) }))
    .sort((a, b) => a.trial.spent + a.own.length - b.trial.spent - b.own.length)
  for (const { trial, own } of waiting) {
    const wished = wish(state, trial, own)
    if (wished) return drawArm(state, wished, state.ledger.rows + pending.length)
  }
  return undefined
}

export const additionPolicy = (design: AdditionDesign): Policy<AdditionState, Observation, AdditionVerdict> => ({
  initial: { design, ledger: emptyLedger, trials: design.candidates.map((each) => startTrial(design, each)) },
  observe,
  next,
  verdict: ({ trials }) => {
    const decided = trials.flatMap(({ arm, outcome }) => (outcome ? [{ arm, ...outcome }] : []))
    return decided.length === trials.length ? decided : undefined
  },
})
