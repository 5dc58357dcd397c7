/**
 * Rollouts in pairs: one task in both arms, launched back to back in an order drawn by lot. The task's difficulty
 * cancels within a pair, and drift favours neither arm.
 */
import type { Request } from "../experiment/Policy.js"
import { evidenceAbove, noBets, withScore } from "../stats/Bets.js"
import { lot } from "../stats/lot.js"
import { BASE, type Observation } from "./Observation.js"

export interface Pair {
  readonly base: Observation
  readonly candidate: Observation
}

const completes = (first: Request | undefined, second: Request): boolean =>
  first?.task === second.task && first.arm !== second.arm

/** Takes the next row. `open` is a first half that awaits its second. A pair with an invalid half is dropped. */
export const pairUp = (open: Observation | undefined, row: Observation): { open?: Observation; pair?: Pair } => {
  if (open === undefined || !completes(open, row)) return { open: row }
  if (!open.valid || !row.valid) return {}
  return { pair: row.arm === BASE ? { base: row, candidate: open } : { base: open, candidate: row } }
}

/** The second half of the last pair launched, if it is still owed. */
export const secondHalf = (
  open: Request | undefined,
  pending: ReadonlyArray<Request>,
  arm: string,
): Request | undefined => {
  const first = pending.reduce((half, request) => (completes(half, request) ? undefined : request), open)
  return first && { task: first.task, arm: first.arm === BASE ? arm : BASE }
}

export const firstHalf = (task: string, arm: string, seed: number, launch: number): Request => ({
  task,
  arm: lot(seed, launch) < 0.5 ? BASE : arm,
})

/** 1 if only the candidate passed, -1 if only the base did. */
export const advantage = ({ base, candidate }: Pair): number => Number(candidate.pass) - Number(base.pass)

/** The fewest pairs, each with this advantage, that show the mean to be above `mean`. */
export const fewestPairs = (each: number, mean: number, threshold: number): number => {
  let bets = noBets
  while (evidenceAbove(bets, mean) < threshold && bets.scores < 10_000) bets = withScore(bets, each)
  return bets.scores
}
