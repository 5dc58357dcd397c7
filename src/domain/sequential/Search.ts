/**
 * Finds the item whose removal breaks a task, by a bisection that tolerates noise. Items are removed in a fixed order,
 * and the culprit is the first whose removal, on top of those before it, makes the task fail. Of two items that cover
 * for each other that is the second, so one of them stays.
 */
import { failures, noRuns, withRun, type Counts } from "../stats/Counts.js"
import { best, logSum, sum } from "../stats/numbers.js"

export interface Search {
  readonly task: string
  readonly suspects: ReadonlyArray<{ readonly name: string; readonly weight: number }>
  /** Counts by how many suspects were removed. None removed is the base arm. */
  readonly probes: ReadonlyMap<number, Counts>
}

/** Pass rates with the culprit in place and without it. */
const RATES = [0.97, 0.85, 0.65].flatMap((intact, rank) =>
  [0.05, 0.3, 0.6].map((share, severity) => ({ intact, broken: intact * share, weight: 0.5 ** (rank + severity) })),
)
const FALSE_ALARM = 0.1
const CERTAINTY = 0.95
const MOST_PROBES = 40

export const withProbe = (search: Search, removed: number, pass: boolean): Search => ({
  ...search,
  probes: new Map(search.probes).set(removed, withRun(search.probes.get(removed) ?? noRuns, pass)),
})

/** The chance that each suspect is the culprit, and last that none is. */
const posterior = ({ suspects, probes }: Search): ReadonlyArray<number> => {
  const total = sum(suspects, ({ weight }) => weight)
  const priors = [...suspects.map(({ weight }) => weight / total), FALSE_ALARM]
  const seen = [...probes]
  const logs = priors.map((prior, culprit) =>
    logSum(
      RATES.map(
        ({ intact, broken, weight }) =>
          Math.log(prior * weight) +
          sum(seen, ([removed, counts]) => {
            const rate = removed > culprit ? broken : intact
            return counts.passes * Math.log(rate) + failures(counts) * Math.log(1 - rate)
          }),
      ),
    ),
  )
  const evidence = logSum(logs)
  return logs.map((log) => Math.exp(log - evidence))
}

const probesRun = (search: Search): number => sum([...search.probes], ([removed, { runs }]) => (removed > 0 ? runs : 0))

/** The likeliest culprit so far. */
export const primeSuspect = (search: Search): string | undefined => {
  const chances = posterior(search)
  return best([...search.suspects.entries()], ([index]) => chances[index] ?? 0)?.[1].name
}

export const conclusion = (search: Search): "found" | "false alarm" | undefined => {
  const chances = posterior(search)
  const falseAlarm = chances.at(-1) ?? 0
  if (Math.max(...chances) < CERTAINTY && probesRun(search) < MOST_PROBES) return undefined
  return falseAlarm > 0.5 ? "false alarm" : "found"
}

/** How many suspects to remove next: as near as can be to half of the remaining doubt. */
export const nextProbe = (search: Search, pendingBase: number): number => {
  if ((search.probes.get(0)?.runs ?? 0) + pendingBase < probesRun(search) / 5) return 0
  let within = 0
  const splits = posterior(search)
    .slice(0, -1)
    .map((chance, index) => ({ removed: index + 1, within: (within += chance) }))
  return best(splits, (split) => -Math.abs(split.within - 0.5))?.removed ?? 0
}
