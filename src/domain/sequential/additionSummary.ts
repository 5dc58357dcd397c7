import { intervalOf } from "../stats/Bets.js"
import { failures, pooled, ranInBoth, type TaskCounts } from "../stats/Counts.js"
import { meanDifference, passRateDifference, type Interval } from "../stats/difference.js"
import { sum } from "../stats/numbers.js"
import { count } from "../wording.js"
import {
  additionPolicy,
  alphaEach,
  fewestChecked,
  holdoutOwed,
  horizonOf,
  type AdditionDesign,
  type AdditionOutcome,
  type AdditionState,
  type Trial,
} from "./addition.js"
import { fewestRolloutsToProve, rolloutsToProve } from "./Gain.js"
import { blindSpot, worstHit } from "./Guard.js"
import { BASE } from "./Observation.js"
import { expectedRollouts, likelyRate } from "./rehearse.js"
import * as Summary from "./Summary.js"

/** A few rollouts, so it is a sanity check and not a second test. */
export interface Holdout {
  readonly result: "held" | "did not hold" | "no room to gain" | "not run"
  /** The holdout tasks that ran, for the log of their use. */
  readonly tasks: ReadonlyArray<string>
  readonly effect: Interval | null
}

export interface AdditionSummary extends Summary.Summary<AdditionOutcome["verdict"], AdditionOutcome["cause"]> {
  /** Null when the suite holds no task out. */
  readonly holdout: Holdout | null
}

/**
 * The effect where the gain was sought. A proven gain lifts the lower end to zero; the test's 5% and the
 * interval's own 5% make the level 90%.
 */
const effectOf = ({ gain, proven }: Trial): Interval | null => {
  const interval = intervalOf(gain.bets, 0.95)
  const measured = gain.tasks.filter(ranInBoth)
  if (interval === null || measured.length === 0) return null
  const weight = ({ base, candidate }: TaskCounts) => (base.runs * candidate.runs) / (base.runs + candidate.runs)
  const estimate = sum(measured, (task) => weight(task) * (meanDifference([task]) ?? 0)) / sum(measured, weight)
  const low = proven ? Math.max(0, interval.low) : interval.low
  return { estimate, low: Math.min(low, estimate), high: Math.max(interval.high, estimate), level: 0.9 }
}

const holdoutOf = (trial: Trial, tasks: ReadonlyArray<Summary.TaskSummary>): Holdout | null => {
  const held = tasks.filter(({ role }) => role === "holdout")
  if (held.length === 0) return null
  const compared = held.filter((task) => trial.holdout.includes(task.id) && ranInBoth(task))
  const effect = passRateDifference(compared)
  const used = held.filter(({ base, candidate }) => base.runs + candidate.runs > 0).map(({ id }) => id)
  if (effect === null) return { result: "not run", tasks: used, effect }
  const hadRoom = failures(pooled(compared.map(({ base }) => base))) > 0
  const result = effect.estimate > 0 ? "held" : hadRoom || effect.estimate < 0 ? "did not hold" : "no room to gain"
  return { result, tasks: used, effect }
}

const describeHoldout = ({ result }: Holdout, tasks: ReadonlyArray<Summary.TaskSummary>): string => {
  const counts = Summary.contrast(tasks.filter((task) => task.role === "holdout" && ranInBoth(task)))
  return {
    held: `The gain held on the holdout tasks: ${counts}.`,
    "did not hold": `The gain did not show on the holdout tasks: ${counts}.`,
    "no room to gain": "The holdout tasks pass without it, so they could not show the gain.",
    "not run": "No holdout task was within its reach, so the gain is untested beyond its own tasks.",
  }[result]
}

const furtherRollouts = (state: AdditionState, trial: Trial): number => {
  if (trial.outcome) return 0
  const unchecked = trial.guard.tasks.filter((task) => task.reachable && !task.reached && task.missed === 0).length
  const guard = Math.ceil(Math.min(1.5 * unchecked, horizonOf(state.design) / 2) + 10 * trial.assessment.harm)
  return (trial.proven ? 0 : rolloutsToProve(trial.gain)) + guard + holdoutOwed(state.ledger, trial, []).length
}

const explain = (trial: Trial, summary: Omit<AdditionSummary, "reasons">): ReadonlyArray<string> => {
  const sought = summary.tasks.filter(({ id }) => trial.sought.has(id))
  const counts = Summary.contrast(sought)
  switch (summary.cause) {
    case "Helped":
      return [
        `It helped by more than chance allows: passes were ${counts}.`,
        Summary.describeBlindSpot(summary.blindSpot),
        ...(summary.holdout ? [describeHoldout(summary.holdout, summary.tasks)] : []),
        ...(sought.every(({ loaded }) => loaded === null) ? ["This agent cannot report whether it loaded."] : []),
      ]
    case "DidNotHelp":
      return [
        `It showed no gain: passes were ${counts}.`,
        "It could still help a little, but proving that would take many more rollouts.",
      ]
    case "NeverLoaded":
      return [
        `It never loaded in ${count(
          sum(sought, ({ candidate }) => candidate.runs),
          "rollout",
        )}, so its content is untested.`,
        "Check its paths or its description.",
      ]
    case "Regressed": {
      const { harm, erosion } = trial.assessment
      const worst = worstHit(trial.assessment)
      const others = trial.guard.tasks.filter((task) => !task.theme && ranInBoth(task))
      return [
        worst && (erosion < harm / 2 || others.length < 2)
          ? `It broke task ${worst.id}: passes were ${Summary.contrast([worst])}.`
          : `It lowered the pass rate across ${count(others.length, "task")}: passes were ${Summary.contrast(others)}.`,
        ...(trial.proven ? ["It did help on its own tasks, so a narrower version may be worth trying."] : []),
      ]
    }
    case "NothingCouldGain":
      return ["Nothing could gain: its tasks already pass without it.", "Add a task that the agent fails."]
    case "TooManyInvalid":
      return [Summary.TOO_MANY_INVALID]
    case "Undecided":
      return [
        trial.proven
          ? `It helped (passes were ${counts}), but the check for regressions is unfinished.`
          : `A gain is neither shown nor ruled out: passes were ${counts}.`,
        `About ${count(summary.furtherRollouts, "more rollout")} should settle it.`,
      ]
  }
}

const summarizeTrial = (state: AdditionState, trial: Trial): AdditionSummary => {
  const tally = Summary.tally({
    ledger: state.ledger,
    arm: trial.arm,
    loadsIn: trial.arm,
    history: state.design.history,
    tasks: trial.tasks.map(({ id, holdout }) => ({
      id,
      role: holdout ? "holdout" : trial.sought.has(id) ? "theme" : "guard",
    })),
  })
  const summary = {
    ...tally,
    ...(trial.outcome ?? ({ verdict: "INCONCLUSIVE", cause: "Undecided" } as const)),
    effect: effectOf(trial),
    blindSpot: blindSpot(trial.guard),
    holdout: holdoutOf(trial, tally.tasks),
    evidence: { value: trial.gain.wealth, threshold: trial.gain.threshold },
    furtherRollouts: furtherRollouts(state, trial),
  }
  return { ...summary, reasons: [...explain(trial, summary), ...Summary.caveats(summary)] }
}

/** One summary for each candidate, in the design's order. */
export const summarizeAddition = (state: AdditionState): ReadonlyArray<AdditionSummary> =>
  state.trials.map((trial) => summarizeTrial(state, trial))

/** `expected` imagines that the candidates help in every other world. */
export const forecastAddition = (design: AdditionDesign): Summary.Forecast => {
  const { ledger, trials } = additionPolicy(design).initial
  const proof = fewestRolloutsToProve(alphaEach(design))
  const fewest = (trial: Trial) => {
    const holdout = holdoutOwed(ledger, trial, []).length
    const checkedAnyway = Math.min(trial.sought.size, proof) + trial.holdout.length
    return proof + holdout + Math.max(0, fewestChecked(trial) - checkedAnyway)
  }
  const minimum = Math.max(0, ...trials.map(fewest))
  const targets = new Map(
    trials.map(({ arm, tasks, sought }) => {
      const themed = tasks.some((task) => task.theme && !task.holdout)
      return [arm, new Set([...sought].slice(0, themed ? sought.size : Math.ceil(sought.size / 4)))]
    }),
  )
  const failing = new Set([...targets.values()].flatMap((ids) => [...ids]))
  const expected = expectedRollouts({
    policy: (seed) => additionPolicy({ ...design, seed }),
    world: ({ task, arm }, trial) => {
      const rate = likelyRate(Summary.historyOf(design.history, task), failing.has(task) ? 0.2 : 0.9)
      return arm !== BASE && trial % 2 === 0 && targets.get(arm)?.has(task) ? rate + 0.7 * (1 - rate) : rate
    },
    tasks: sum(trials, ({ tasks }) => tasks.length),
    limit: horizonOf(design) * trials.length,
  })
  return { minimum, expected: Math.max(minimum, expected) }
}
