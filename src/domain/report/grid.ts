import { groupedBy } from "../groups.js"
import { naturally } from "../wording.js"
import { type Counts, noRuns, rate, ranInBoth, type TaskCounts } from "../stats/Counts.js"
import { sum } from "../stats/numbers.js"
import type { Rollout } from "./Rollout.js"

/** One task in one arm. Its counts leave out invalid rollouts. */
export interface Cell extends Counts {
  readonly rollouts: ReadonlyArray<Rollout>
}

export interface GridRow {
  readonly task: string
  /** In the order of the arms. */
  readonly cells: ReadonlyArray<Cell>
}

const cellOf = (rollouts: ReadonlyArray<Rollout>): Cell => ({
  rollouts,
  passes: sum(rollouts, ({ outcome }) => Number(outcome === "pass")),
  runs: sum(rollouts, ({ outcome }) => Number(outcome !== "invalid")),
})

export interface Laid {
  /** The baseline first. */
  readonly arms: ReadonlyArray<string>
  readonly rollouts: ReadonlyArray<Rollout>
}

export const gridOf = ({ arms, rollouts }: Laid): ReadonlyArray<GridRow> =>
  [...groupedBy(rollouts, ({ task }) => task)]
    .toSorted(([left], [right]) => naturally(left, right))
    .map(([task, own]) => ({ task, cells: arms.map((name) => cellOf(own.filter(({ arm }) => arm === name))) }))

export const againstBase = ({ cells }: GridRow, arm: number): TaskCounts => ({
  base: cells[0] ?? noRuns,
  candidate: cells[arm] ?? noRuns,
})

/** The arm's pass rate less the baseline's; null unless the task ran in both. */
export const changeIn = (row: GridRow, arm: number): number | null => {
  const counts = againstBase(row, arm)
  return ranInBoth(counts) ? rate(counts.candidate) - rate(counts.base) : null
}

/** How far the task sets any arm apart from the baseline. */
export const contrastOf = (row: GridRow): number =>
  Math.max(0, ...row.cells.map((_, arm) => Math.abs(changeIn(row, arm) ?? 0)))

export interface Loads {
  readonly item: string
  readonly arm: string
  /** Valid rollouts of the arm that could tell what loaded. */
  readonly known: number
  readonly visible: number
  readonly loaded: number
  readonly passedWhenLoaded: number
  readonly tasks: ReadonlyArray<string>
}

/** What loaded where. An item is listed for each arm in which it was seen, and `expected` ones even if never. */
export const loadsOf = (
  { arms, rollouts }: Laid,
  expected: ReadonlyArray<{ readonly item: string; readonly arm: string }>,
): ReadonlyArray<Loads> =>
  arms
    .flatMap((arm) => {
      const known = rollouts.filter((it) => it.arm === arm && it.outcome !== "invalid" && it.loaded !== null)
      const items = new Set(known.flatMap(({ loaded, visible }) => [...(loaded ?? []), ...(visible ?? [])]))
      for (const wanted of expected) if (wanted.arm === arm && known.length > 0) items.add(wanted.item)
      return [...items].map((item): Loads => {
        const loaded = known.filter((it) => it.loaded?.includes(item))
        return {
          item,
          arm,
          known: known.length,
          visible: known.filter((it) => it.visible?.includes(item) || it.loaded?.includes(item)).length,
          loaded: loaded.length,
          passedWhenLoaded: loaded.filter(({ outcome }) => outcome === "pass").length,
          tasks: [...new Set(loaded.map(({ task }) => task))].toSorted(naturally),
        }
      })
    })
    .toSorted((left, right) => naturally(left.item, right.item))
