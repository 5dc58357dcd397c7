/** Whether an item can go, or give way to another: a sequential test of non-inferiority. */
import type { Policy, Request } from "../experiment/Policy.js"
import * as Bets from "../stats/Bets.js"
import { shuffled } from "../stats/lot.js"
import { best } from "../stats/numbers.js"
import { count } from "../wording.js"
import * as Guard from "./Guard.js"
import { cellOf, emptyLedger, isAbandoned, isMostlyInvalid, record, totalOf, type Ledger } from "./Ledger.js"
import { BASE, CANDIDATE, countPending, type Observation } from "./Observation.js"
import { advantage, fewestPairs, firstHalf, pairUp, secondHalf, type Pair } from "./Pairs.js"
import { expectedRollouts, likelyRate } from "./rehearse.js"
import * as Summary from "./Summary.js"

export interface RemovalDesign {
  readonly seed: number
  /** The arm without the item. Default "cand". */
  readonly arm?: string | undefined
  /** `reachable`: the outgoing item, or its replacement, should load there. Only those tasks run. */
  readonly tasks: ReadonlyArray<{ readonly id: string; readonly reachable: boolean }>
  readonly history?: Summary.History | undefined
  /** The mean loss in pass rate that must be ruled out. Default 0.25. */
  readonly margin?: number | undefined
  /** The chance of accepting a removal that loses that much. Default 0.05. */
  readonly alpha?: number | undefined
}

export type RemovalVerdict =
  | { readonly verdict: "ACCEPT"; readonly cause: "NoLoss" }
  | { readonly verdict: "REJECT"; readonly cause: "Regressed" }
  | { readonly verdict: "UNMEASURED"; readonly cause: "NeverLoaded" | "LoadingUnknown" }
  | { readonly verdict: "RERUN"; readonly cause: "TooManyInvalid" }

export interface RemovalState {
  readonly design: RemovalDesign
  readonly arm: string
  readonly margin: number
  readonly threshold: number
  readonly ledger: Ledger
  readonly open: Observation | undefined
  /** One score for each pair that the change entered. It stops changing once the margin is ruled out. */
  readonly bets: Bets.Bets
  readonly guard: Guard.Guard
  readonly assessment: Guard.Assessment
  readonly outcome: RemovalVerdict | undefined
}

const SUSPICION: Guard.Suspicion = { broken: 0.2, eroded: 0.1 }
const CONVICTION = 0.95
const PRICE = 0.002
const SILENT_ROLLOUTS = 6
const MOST_TASKS_TO_TRY = 12

const evidenceOf = (state: RemovalState): number => Bets.evidenceAbove(state.bets, -state.margin)

const isWithinMargin = (state: RemovalState): boolean => evidenceOf(state) >= state.threshold

/** Tasks still worth running: valid, and not twice seen to go without the item. */
const usableLeads = ({ assessment, ledger, arm }: RemovalState): ReadonlyArray<Guard.Lead> =>
  assessment.leads.filter(({ task }) => !isAbandoned(ledger, arm, task.id) && (task.reached || task.missed < 2))

const guardRequest = (state: RemovalState, pending: ReadonlyArray<Request>): Request | undefined =>
  Guard.worthRunning(
    { harm: state.assessment.harm, leads: usableLeads(state) },
    { arm: state.arm, pending, price: PRICE },
  )

const hasStayedSilent = ({ ledger, guard }: RemovalState): boolean => {
  const tried = guard.tasks.filter(({ id }) => cellOf(ledger, BASE, id).unloaded > 0).length
  return (
    totalOf(ledger, BASE, "loaded") === 0 &&
    totalOf(ledger, BASE, "unloaded") >= SILENT_ROLLOUTS &&
    tried >= Math.min(guard.tasks.length, MOST_TASKS_TO_TRY)
  )
}

const decide = (state: RemovalState): RemovalVerdict | undefined => {
  const { ledger, arm, assessment } = state
  const lost = Bets.evidenceBelow(state.bets, 0) >= state.threshold
  if (lost || (assessment.harm >= CONVICTION && Guard.worstHit(assessment))) {
    return { verdict: "REJECT", cause: "Regressed" }
  }
  const abandoned = state.guard.tasks.filter(({ id }) => isAbandoned(ledger, arm, id)).length
  if (isMostlyInvalid(ledger, arm) || abandoned > state.guard.tasks.length / 2) {
    return { verdict: "RERUN", cause: "TooManyInvalid" }
  }
  if (usableLeads(state).length === 0 || hasStayedSilent(state)) return { verdict: "UNMEASURED", cause: "NeverLoaded" }
  if (!isWithinMargin(state) || guardRequest(state, [])) return undefined
  if (assessment.harm > Guard.DOUBT) return { verdict: "REJECT", cause: "Regressed" }
  if (totalOf(ledger, BASE, "loaded") > 0) return { verdict: "ACCEPT", cause: "NoLoss" }
  return { verdict: "UNMEASURED", cause: totalOf(ledger, BASE, "unloaded") > 0 ? "NeverLoaded" : "LoadingUnknown" }
}

/** A pair that neither the item nor its replacement entered would only water down a loss. */
const withPair = (state: RemovalState, pair: Pair): Pick<RemovalState, "bets" | "guard"> =>
  pair.base.exposed === false && pair.candidate.exposed !== true
    ? { bets: state.bets, guard: Guard.withMiss(state.guard, pair.base.task) }
    : {
        bets: Bets.withScore(state.bets, advantage(pair)),
        guard: Guard.withOutcome(Guard.withOutcome(state.guard, pair.base), pair.candidate),
      }

const learn = (state: RemovalState, row: Observation): RemovalState => {
  if (isWithinMargin(state)) return row.valid ? { ...state, guard: Guard.withOutcome(state.guard, row) } : state
  const { open, pair } = pairUp(state.open, row)
  return { ...state, open, ...(pair && withPair(state, pair)) }
}

export const observeRemoval = (before: RemovalState, row: Observation): RemovalState => {
  const ledger = record(before.ledger, row)
  if (before.outcome) return { ...before, ledger }
  const learned = learn(before, row)
  const state = { ...learned, ledger, assessment: Guard.assessFairly(learned.guard, CONVICTION) }
  return { ...state, outcome: decide(state) }
}

const pairsToFinish = (state: RemovalState): number => {
  const mean = state.bets.total / (state.bets.scores + 2)
  const gap = Math.max(mean + state.margin, -mean)
  return Bets.scoresToGrow(state.bets, gap, state.threshold / Math.max(0.2, evidenceOf(state)))
}

export const nextRemoval = (state: RemovalState, pending: ReadonlyArray<Request>): Request | undefined => {
  if (state.outcome) return undefined
  if (isWithinMargin(state)) return guardRequest(state, pending)
  const owed = secondHalf(state.open, pending, state.arm)
  if (owed) return owed
  if (pending.length >= 2 * Math.max(2, pairsToFinish(state))) return undefined
  const leads = usableLeads(state)
  const launched = ({ task }: Guard.Lead) => task.candidate.runs + 4 * task.missed + countPending(pending, task.id) / 2
  const suspect = leads.find(({ task, broken }) => broken > 0.25 && task.reached && countPending(pending, task.id) < 2)
  const lead = suspect ?? best(leads, (each) => -launched(each))
  return lead && firstHalf(lead.task.id, state.arm, state.design.seed, state.ledger.rows + pending.length)
}

export const removalPolicy = (design: RemovalDesign): Policy<RemovalState, Observation, RemovalVerdict> => {
  const tasks = shuffled(design.tasks, design.seed)
    .filter(({ reachable }) => reachable)
    .map(({ id }) => ({ id, reachable: true, history: Summary.historyOf(design.history, id) }))
  const guard = Guard.startGuard(tasks, SUSPICION)
  const start: RemovalState = {
    design,
    arm: design.arm ?? CANDIDATE,
    margin: design.margin ?? 0.25,
    threshold: 1 / (design.alpha ?? 0.05),
    ledger: emptyLedger,
    open: undefined,
    bets: Bets.noBets,
    guard,
    assessment: Guard.assess(guard),
    outcome: undefined,
  }
  return {
    initial: { ...start, outcome: decide(start) },
    observe: observeRemoval,
    next: nextRemoval,
    verdict: (state) => state.outcome,
  }
}

export type RemovalSummary = Summary.Summary<RemovalVerdict["verdict"], RemovalVerdict["cause"]>

const explain = (state: RemovalState, summary: Omit<RemovalSummary, "reasons">): ReadonlyArray<string> => {
  const counts = Summary.contrast(summary.tasks)
  const margin = Summary.points(state.margin)
  switch (summary.cause) {
    case "NoLoss":
      return [`A loss of ${margin} is ruled out: passes were ${counts}.`, Summary.describeBlindSpot(summary.blindSpot)]
    case "Regressed": {
      const worst = Guard.worstHit(state.assessment)
      return worst && state.assessment.erosion < state.assessment.harm / 2
        ? [`Task ${worst.id} needs the item: passes were ${Summary.contrast([worst])}.`]
        : [`The pass rate fell: passes were ${counts}.`]
    }
    case "NeverLoaded":
      return ["The item never loaded on these tasks, so they cannot say whether it is needed."]
    case "LoadingUnknown":
      return [`No loss showed (passes were ${counts}), but this agent cannot report whether the item ever loaded.`]
    case "TooManyInvalid":
      return [Summary.TOO_MANY_INVALID]
    case "Undecided":
      return [
        isWithinMargin(state)
          ? `A mean loss of ${margin} is ruled out, but the check of single tasks is unfinished.`
          : `A loss of ${margin} is neither shown nor ruled out: passes were ${counts}.`,
        `About ${count(summary.furtherRollouts, "more rollout")} should settle it.`,
      ]
  }
}

export const summarizeRemoval = (state: RemovalState): RemovalSummary => {
  const { design, ledger, arm } = state
  const tasks = design.tasks.map(({ id }) => ({ id, role: "guard" as const }))
  const further = Math.max(
    Guard.rolloutsLeft(state.assessment, PRICE),
    isWithinMargin(state) ? 0 : 2 * pairsToFinish(state),
  )
  const summary = {
    ...Summary.tally({ ledger, arm, loadsIn: BASE, tasks, history: design.history }),
    ...(state.outcome ?? ({ verdict: "INCONCLUSIVE", cause: "Undecided" } as const)),
    effect: Bets.intervalOf(state.bets, 0.9),
    blindSpot: Guard.blindSpot(state.guard),
    evidence: { value: evidenceOf(state), threshold: state.threshold },
    furtherRollouts: state.outcome ? 0 : further,
  }
  return { ...summary, reasons: [...explain(state, summary), ...Summary.caveats(summary)] }
}

/** Both figures are for an item that does nothing. */
export const forecastRemoval = (design: RemovalDesign): Summary.Forecast => {
  const { margin, threshold, outcome } = removalPolicy(design).initial
  if (outcome) return { minimum: 0, expected: 0 }
  const minimum = 2 * fewestPairs(0, -margin, threshold)
  const expected = expectedRollouts({
    policy: (seed) => removalPolicy({ ...design, seed }),
    world: ({ task }) => likelyRate(Summary.historyOf(design.history, task), 0.9),
    tasks: design.tasks.length,
    limit: 10 * minimum,
  })
  return { minimum, expected: Math.max(minimum, expected) }
}
