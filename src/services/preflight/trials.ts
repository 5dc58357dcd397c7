import * as Effect from "effect/Effect"
import { asExpected, conclude, type Finding, flaky, type Run, type State } from "../../domain/preflight/Finding.js"

/** Runs one task's check in one state. */
export type RunCheck<E> = (state: State) => Effect.Effect<Run, E>

/** Runs the states in order, and stops at the first surprise once both sides of the fix have been seen. */
const inTurn = <E>(run: RunCheck<E>, states: ReadonlyArray<State>) =>
  Effect.gen(function* () {
    const runs: Array<Run> = []
    for (const state of states) {
      runs.push(yield* run(state))
      if (runs.at(-1)?.outcome === "not_ready" || (runs.length >= 2 && !runs.every(asExpected))) break
    }
    return runs
  })

const twins = <E>(run: RunCheck<E>) => Effect.all([run("fixed"), run("fixed")], { concurrency: 2 })

/** The first try at a new task: each state, then repeats, two of them at the same moment unless it takes turns. */
export const firstTrial = <E>(run: RunCheck<E>, states: ReadonlyArray<State>, overlaps: boolean) =>
  Effect.gen(function* () {
    const runs = yield* inTurn(run, [...states, "broken"])
    if (!runs.every(asExpected)) return { finding: conclude(runs), overlapped: false }
    const repeats = yield* overlaps ? twins(run) : inTurn(run, ["fixed", "fixed"])
    return { finding: conclude([...runs, ...repeats]), overlapped: overlaps }
  })

/** One run of each state, for a task that is proven already but depends on services. */
export const briefTrial = <E>(run: RunCheck<E>, states: ReadonlyArray<State>) =>
  Effect.map(inTurn(run, states), conclude)

/**
 * The second try at a task that failed while other checks ran. If it now passes again and again, they were the
 * cause, and it must take turns.
 */
export const trialAlone = <E>(run: RunCheck<E>, states: ReadonlyArray<State>, earlier: Finding) =>
  Effect.gen(function* () {
    const repeats: ReadonlyArray<State> = ["fixed", "broken", "fixed", "broken", "fixed", "fixed"]
    const finding = conclude(yield* inTurn(run, [...states, ...repeats]))
    // Other checks can make one fail, but hardly make it pass on broken code.
    if (finding.verdict === "ok")
      return earlier.broken === "pass" ? { ...earlier, ...flaky } : { ...finding, exclusive: true }
    return earlier.cause === "flaky" && finding.verdict === "invalid" ? earlier : finding
  })
