/** Two set-ups that differ in one factor, compared over the whole suite on quality and on cost. */
import type { Policy, Request } from "../experiment/Policy.js"
import * as Bets from "../stats/Bets.js"
import { shuffled } from "../stats/lot.js"
import { best, clamp } from "../stats/numbers.js"
import { count, percent } from "../wording.js"
import * as Guard from "./Guard.js"
import { cellOf, emptyLedger, isAbandoned, isMostlyInvalid, record, type Ledger } from "./Ledger.js"
import { CANDIDATE, countPending, type Observation } from "./Observation.js"
import { advantage, fewestPairs, firstHalf, pairUp, secondHalf, type Pair } from "./Pairs.js"
import { expectedRollouts, likelyRate } from "./rehearse.js"
import * as Summary from "./Summary.js"

export interface ComparisonDesign {
  readonly seed: number
  /** The arm with the change. Default "cand". */
  readonly arm?: string | undefined
  readonly tasks: ReadonlyArray<{ readonly id: string }>
  readonly history?: Summary.History | undefined
  /** Pass rates this close count as the same quality. Default 0.2. */
  readonly margin?: number | undefined
  /** The chance of calling two equal set-ups better or worse. Default 0.05. */
  readonly alpha?: number | undefined
}

export type ComparisonVerdict =
  | { readonly verdict: "BETTER"; readonly cause: "Helped" }
  | { readonly verdict: "WORSE"; readonly cause: "Regressed" | "BrokeTask" }
  | { readonly verdict: "CHEAPER"; readonly cause: "SameQualityCheaper" }
  | { readonly verdict: "NO_CLEAR_DIFFERENCE"; readonly cause: "WithinMargin" }
  | { readonly verdict: "RERUN"; readonly cause: "TooManyInvalid" }

export interface ComparisonState {
  readonly design: ComparisonDesign
  readonly arm: string
  readonly margin: number
  readonly alpha: number
  readonly ledger: Ledger
  readonly open: Observation | undefined
  readonly quality: Bets.Bets
  readonly saving: Bets.Bets
  readonly guard: Guard.Guard
  readonly outcome: ComparisonVerdict | undefined
}

const SUSPICION: Guard.Suspicion = { broken: 0.2, eroded: 0.02 }
const CONVICTION = 0.97
const PRICE = 0.002
/** A pair in which the base costs this many times as much scores a full 1. */
const FULL_SAVING = 1.3
/** A mean score below this, a saving of about 3%, is not worth reporting. */
const SLIGHT = 0.1
/** Once a mean score this high, about 12%, is ruled out, the search for a saving ends. */
const WORTH_CHASING = 0.5

/** In dollars, or in tokens when the agent reports no price. Clipped, so that one runaway rollout cannot decide. */
const savingOf = ({ base, candidate }: Pair): number | undefined => {
  const [before, after] =
    base.costUsd && candidate.costUsd ? [base.costUsd, candidate.costUsd] : [base.tokens, candidate.tokens]
  return before && after ? clamp(Math.log(before / after) / Math.log(FULL_SAVING), -1, 1) : undefined
}

const usable = ({ guard, ledger, arm }: ComparisonState) =>
  guard.tasks.filter(({ id }) => !isAbandoned(ledger, arm, id))

const isNoWorse = ({ quality, margin, alpha }: ComparisonState): boolean =>
  Bets.evidenceAbove(quality, -margin) >= 1 / alpha

/** From here on the bets stand still, and the guard looks for a single task that pays for the saving. */
const isCheaperOnAverage = (state: ComparisonState): boolean =>
  isNoWorse(state) && Bets.evidenceAbove(state.saving, SLIGHT) >= 1 / state.alpha

const guardRequest = (state: ComparisonState, pending: ReadonlyArray<Request>): Request | undefined => {
  const { ledger, arm } = state
  const { harm, leads } = Guard.assess(state.guard)
  const runnable = leads.filter(({ task }) => !isAbandoned(ledger, arm, task.id))
  return Guard.worthRunning({ harm, leads: runnable }, { arm, pending, price: PRICE })
}

const decideOnSaving = (state: ComparisonState): ComparisonVerdict | undefined => {
  const { harm } = Guard.assess(state.guard)
  if (harm < CONVICTION && guardRequest(state, [])) return undefined
  return harm > Guard.DOUBT
    ? { verdict: "WORSE", cause: "BrokeTask" }
    : { verdict: "CHEAPER", cause: "SameQualityCheaper" }
}

const decide = (state: ComparisonState): ComparisonVerdict | undefined => {
  const { quality, saving, margin, alpha } = state
  if (Bets.evidenceAbove(quality, 0) >= 2 / alpha) return { verdict: "BETTER", cause: "Helped" }
  if (Bets.evidenceBelow(quality, 0) >= 2 / alpha) return { verdict: "WORSE", cause: "Regressed" }
  if (isMostlyInvalid(state.ledger, state.arm) || usable(state).length <= state.guard.tasks.length / 2) {
    return { verdict: "RERUN", cause: "TooManyInvalid" }
  }
  if (isCheaperOnAverage(state)) return decideOnSaving(state)
  const noSaving = saving.scores < quality.scores / 2 || Bets.evidenceBelow(saving, WORTH_CHASING) >= 1 / alpha
  return noSaving && isNoWorse(state) && Bets.evidenceBelow(quality, margin) >= 1 / alpha
    ? { verdict: "NO_CLEAR_DIFFERENCE", cause: "WithinMargin" }
    : undefined
}

const withPair = (state: ComparisonState, pair: Pair): ComparisonState => {
  const saving = savingOf(pair)
  return {
    ...state,
    quality: Bets.withScore(state.quality, advantage(pair)),
    saving: saving === undefined ? state.saving : Bets.withScore(state.saving, saving),
    guard: Guard.withOutcome(Guard.withOutcome(state.guard, pair.base), pair.candidate),
  }
}

const learn = (state: ComparisonState, row: Observation): ComparisonState => {
  if (isCheaperOnAverage(state)) return row.valid ? { ...state, guard: Guard.withOutcome(state.guard, row) } : state
  const { open, pair } = pairUp(state.open, row)
  return { ...(pair ? withPair(state, pair) : state), open }
}

const observe = (before: ComparisonState, row: Observation): ComparisonState => {
  const ledger = record(before.ledger, row)
  if (before.outcome) return { ...before, ledger }
  const state = { ...learn(before, row), ledger }
  return { ...state, outcome: decide(state) }
}

/** Tasks take turns, so the effect is the suite's mean. */
const next = (state: ComparisonState, pending: ReadonlyArray<Request>): Request | undefined => {
  if (state.outcome) return undefined
  if (isCheaperOnAverage(state)) return guardRequest(state, pending)
  const { ledger, arm } = state
  const owed = secondHalf(state.open, pending, arm)
  if (owed) return owed
  const task = best(usable(state), ({ id }) => -cellOf(ledger, arm, id).runs - countPending(pending, id, arm))
  return task && firstHalf(task.id, arm, state.design.seed, ledger.rows + pending.length)
}

export const comparisonPolicy = (design: ComparisonDesign): Policy<ComparisonState, Observation, ComparisonVerdict> => {
  const tasks = shuffled(design.tasks, design.seed).map(({ id }) => ({ id, reachable: true, helped: 0.1 }))
  const start: ComparisonState = {
    design,
    arm: design.arm ?? CANDIDATE,
    margin: design.margin ?? 0.2,
    alpha: design.alpha ?? 0.05,
    ledger: emptyLedger,
    open: undefined,
    quality: Bets.noBets,
    saving: Bets.noBets,
    guard: Guard.startGuard(tasks, SUSPICION),
    outcome: undefined,
  }
  return { initial: { ...start, outcome: decide(start) }, observe, next, verdict: (state) => state.outcome }
}

export type ComparisonSummary = Summary.Summary<ComparisonVerdict["verdict"], ComparisonVerdict["cause"]>

const explain = (state: ComparisonState, summary: Omit<ComparisonSummary, "reasons">): ReadonlyArray<string> => {
  const counts = Summary.contrast(summary.tasks)
  const margin = Summary.points(state.margin)
  switch (summary.cause) {
    case "Helped":
      return [`The change passes more often than chance allows: ${counts}.`]
    case "Regressed":
      return [`The change passes less often than chance allows: ${counts}.`]
    case "BrokeTask":
      return ["The change costs less, but not at the same quality."]
    case "SameQualityCheaper": {
      const change = summary.usage.costUsd?.change ?? summary.usage.tokens?.change ?? 0
      return [
        `The same quality for less: a loss of ${margin} is ruled out, and most rollouts cost less` +
          (change < 0 ? ` (${percent(-change)} on average).` : ", though a few dear ones raised the total."),
        `Passes were ${counts}.`,
        Summary.describeBlindSpot(summary.blindSpot),
      ]
    }
    case "WithinMargin":
      return [`One-sided tests rule out both a gain and a loss of ${margin}: ${counts}.`]
    case "TooManyInvalid":
      return [Summary.TOO_MANY_INVALID]
    case "Undecided":
      return [
        isCheaperOnAverage(state)
          ? `It costs less and a mean loss of ${margin} is ruled out, but the check of single tasks is unfinished.`
          : `No clear difference so far: passes were ${counts}.`,
        `About ${count(summary.furtherRollouts, "more rollout")} should settle it.`,
      ]
  }
}

/** A better or equal mean can hide one task that fell. */
const warnOfBreak = ({ guard }: ComparisonState): ReadonlyArray<string> =>
  Guard.assess(guard)
    .leads.filter(({ broken }) => broken > 0.5)
    .map(({ task }) => `Task ${task.id} looks broken by the change: passes were ${Summary.contrast([task])}.`)

const pairsToFinish = ({ quality, margin, alpha }: ComparisonState): number => {
  const mean = Math.abs(quality.total) / (quality.scores + 2)
  const differs = Math.max(Bets.evidenceAbove(quality, 0), Bets.evidenceBelow(quality, 0))
  const alike = Math.min(Bets.evidenceAbove(quality, -margin), Bets.evidenceBelow(quality, margin))
  return mean > margin / 2
    ? Bets.scoresToGrow(quality, mean, 2 / alpha / differs)
    : Bets.scoresToGrow(quality, margin - mean, 1 / alpha / alike)
}

const furtherRollouts = (state: ComparisonState): number => {
  if (state.outcome) return 0
  return isCheaperOnAverage(state) ? Guard.rolloutsLeft(Guard.assess(state.guard), PRICE) : 2 * pairsToFinish(state)
}

export const summarizeComparison = (state: ComparisonState): ComparisonSummary => {
  const { design, ledger, arm } = state
  const tasks = design.tasks.map(({ id }) => ({ id, role: "theme" as const }))
  const summary = {
    ...Summary.tally({ ledger, arm, loadsIn: arm, tasks, history: design.history }),
    ...(state.outcome ?? ({ verdict: "INCONCLUSIVE", cause: "Undecided" } as const)),
    effect: Bets.intervalOf(state.quality, 1 - state.alpha),
    blindSpot: Guard.blindSpot(state.guard),
    evidence: { value: Bets.evidenceAbove(state.quality, 0), threshold: 2 / state.alpha },
    furtherRollouts: furtherRollouts(state),
  }
  return { ...summary, reasons: [...explain(state, summary), ...warnOfBreak(state), ...Summary.caveats(summary)] }
}

/** `minimum` is for a change that wins every pair; `expected` for one that leaves the quality alone. */
export const forecastComparison = (design: ComparisonDesign): Summary.Forecast => {
  const { alpha } = comparisonPolicy(design).initial
  const minimum = 2 * fewestPairs(1, 0, 2 / alpha)
  const expected = expectedRollouts({
    policy: (seed) => comparisonPolicy({ ...design, seed }),
    world: ({ task }) => likelyRate(Summary.historyOf(design.history, task), 0.9),
    tasks: design.tasks.length,
    limit: 400,
  })
  return { minimum, expected: Math.max(minimum, expected) }
}
