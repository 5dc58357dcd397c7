import { knownTotal } from "../experiment/Log.js"
import { type Interval, passRateDifference } from "../stats/difference.js"
import { againstBase, gridOf, type Laid } from "./grid.js"

export interface Spent {
  readonly name: string
  readonly rollouts: number
  readonly costUsd: number | null
}

/** What the money bought as the rollouts came in: a sequential policy's e-value, or a fixed design's estimate. */
export type Course =
  | {
      readonly of: "evidence"
      readonly points: ReadonlyArray<Spent & { readonly value: number; readonly threshold: number }>
    }
  | { readonly of: "effect"; readonly points: ReadonlyArray<Spent & Interval> }

const POINTS = 40

export const effectCourse = ({ arms, rollouts }: Laid): Course => {
  const steps = Math.min(POINTS, rollouts.length)
  const points = Array.from({ length: steps }, (_, step) => {
    const soFar = rollouts.slice(0, Math.round(((step + 1) * rollouts.length) / steps))
    const grid = gridOf({ arms, rollouts: soFar })
    const spent = { rollouts: soFar.length, costUsd: knownTotal(soFar.map(({ cost_usd }) => cost_usd)) }
    return arms.slice(1).flatMap((name, at) => {
      const effect = passRateDifference(grid.map((row) => againstBase(row, at + 1)))
      return effect === null ? [] : [{ name, ...spent, ...effect }]
    })
  })
  return { of: "effect", points: points.flat() }
}
