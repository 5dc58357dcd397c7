import { groupedBy } from "../groups.js"
import type { Header } from "../evolve/Header.js"
import { knownTotal } from "../experiment/Log.js"
import { rate } from "../stats/Counts.js"
import type { Interval } from "../stats/difference.js"
import { sum } from "../stats/numbers.js"
import type { Experiment } from "./Experiment.js"
import { gridOf } from "./grid.js"

/** What the history keeps of an experiment, so that a year's rollouts are never in memory together. */
export const pastOf = (experiment: Experiment, header: Header | undefined) => {
  const { rollouts, ...facts } = experiment
  return {
    experiment: { ...facts, rollouts: rollouts.length },
    /** Absent when the start record is damaged. */
    header,
    baseRates: gridOf(experiment).flatMap(({ task, cells: [base] }) =>
      base?.runs ? [[task, rate(base)] as const] : [],
    ),
    /** Each item once for each valid rollout in which it loaded; null if no rollout could tell. */
    loads: rollouts.some(({ loaded }) => loaded !== null)
      ? rollouts.flatMap(({ loaded, outcome }) => (outcome === "invalid" ? [] : [...new Set(loaded)]))
      : null,
  }
}
type Past = ReturnType<typeof pastOf>

export interface LiveItem {
  readonly name: string
  readonly kind: string
  readonly always_chars: number
  readonly hash: string
}

/** The newest verdict on adding or on removing an item. */
export interface Earned {
  readonly test: "addition" | "removal"
  readonly verdict: string
  readonly effect: Interval | null
  readonly started: number | null
  readonly edited_since: boolean
}

const timelineOf = (past: ReadonlyArray<Past>) => {
  // An experiment picks the tasks that fail, so its own pass rate would say more about the pick than the harness.
  // Each task starts at its first known rate, so that a task's joining does not move the line.
  const rates = new Map(past.flatMap(({ baseRates }) => baseRates).toReversed())
  let spent: number | null = null
  return past.map(({ baseRates, experiment, header }) => {
    for (const [task, share] of baseRates) rates.set(task, share)
    spent = knownTotal([spent, experiment.cost_usd])
    const { cost_usd, file, kind, rollouts, started, title, verdict, warnings } = experiment
    return {
      file,
      kind,
      title,
      started,
      verdict,
      warnings,
      cost_usd,
      rollouts,
      /** The mean of each task's latest pass rate in a base arm. */
      pass_rate: rates.size === 0 ? null : sum([...rates.values()], (share) => share) / rates.size,
      always_on_chars: header?.always_on_chars ?? null,
      spent_usd: spent,
    }
  })
}

const earnedBy = ({ hash, name }: LiveItem, { experiment, header }: Past): ReadonlyArray<Earned> => {
  const tested = experiment.tested.find(({ item }) => item === name)
  if (tested === undefined || header === undefined) return []
  const { findings, started } = experiment
  const finding = findings.length === 1 ? findings[0] : findings.find((it) => it.name === name)
  if (finding === undefined || finding.verdict === "RERUN") return []
  const test = tested.arm === "base" ? "removal" : "addition"
  const measured = (test === "removal" ? header.under_test : header.candidates)[name]
  return [
    { test, verdict: finding.verdict, effect: finding.effect, started, edited_since: (measured ?? hash) !== hash },
  ]
}

/** The repository over time. `past` starts with the oldest experiment. */
export const historyOf = (past: ReadonlyArray<Past>, live: ReadonlyArray<LiveItem>) => {
  const known = past.some(({ loads }) => loads !== null)
  const loads = groupedBy(
    past.flatMap(({ loads }) => loads ?? []),
    (name) => name,
  )
  const testsOf = groupedBy(
    past.flatMap((entry) => entry.experiment.tested.map(({ item }) => ({ item, entry }))),
    ({ item }) => item,
  )
  return {
    timeline: timelineOf(past),
    items: live.map((item) => ({
      name: item.name,
      kind: item.kind,
      always_chars: item.always_chars,
      /** Rollouts in which it loaded; null if no agent could tell. */
      loaded: known ? (loads.get(item.name)?.length ?? 0) : null,
      earned:
        testsOf
          .get(item.name)
          ?.flatMap(({ entry }) => earnedBy(item, entry))
          .at(-1) ?? null,
    })),
  }
}
export type History = ReturnType<typeof historyOf>
