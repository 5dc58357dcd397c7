import type { Policy, Request } from "../experiment/Policy.js"
import { lot } from "../stats/lot.js"
import { sum } from "../stats/numbers.js"
import type { Observation } from "./Observation.js"

/** The chance that a rollout passes, in the `trial`th imagined world. */
export type Imagined = (request: Request, trial: number) => number

const rehearse = <State>(
  policy: Policy<State, Observation, unknown>,
  world: Imagined,
  trial: number,
  limit: number,
) => {
  let state = policy.initial
  for (let spent = 0; spent < limit; spent++) {
    const request = policy.verdict(state) === undefined ? policy.next(state, []) : undefined
    if (request === undefined) return spent
    const pass = lot(~trial, spent) < world(request, trial)
    const unknown = { tokens: null, costUsd: null, secs: null }
    state = policy.observe(state, { ...request, valid: true, pass, exposed: true, loaded: true, ...unknown })
  }
  return limit
}

/** The mean rollouts that a policy takes against an imagined agent. Large suites get fewer trials, to stay quick. */
export const expectedRollouts = <State>(options: {
  readonly policy: (seed: number) => Policy<State, Observation, unknown>
  readonly world: Imagined
  readonly tasks: number
  readonly limit: number
}): number => {
  const trials = Array.from({ length: Math.ceil(24 / Math.max(1, options.tasks / 20)) }, (_, trial) => trial)
  const total = sum(trials, (trial) => rehearse(options.policy(trial), options.world, trial, options.limit))
  return Math.round(total / trials.length)
}

/** A task's pass rate as its history has it, pulled a little toward `guess`. */
export const likelyRate = (history: { passes: number; runs: number } | undefined, guess: number): number =>
  ((history?.passes ?? 0) + guess) / ((history?.runs ?? 0) + 1)
