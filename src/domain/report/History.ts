import type { Header } from "../evolve/Header.js"
import { knownTotal } from "../experiment/Log.js"
import { rate } from "../stats/Counts.js"
import type { Interval } from "../stats/difference.js"
import { sum } from "../stats/numbers.js"
import type { Experiment } from "./Experiment.js"
import { gridOf, groupedBy } from "./grid.js"

export interface Past {
  readonly experiment: Experiment
  /** Absent when the start record is damaged. */
  readonly header: Header | undefined
}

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

const meanOf = (rates: ReadonlyMap<string, number>) => {
  let total = 0
  rates.forEach((share) => (total += share))
  return total / rates.size
}

const timelineOf = (past: ReadonlyArray<Past>) => {
  // An experiment picks the tasks that fail, so its own pass rate would say more about the pick than the harness.
  const measured = past.map(({ experiment }) =>
    gridOf(experiment).flatMap(({ task, cells: [base] }) => (base?.runs ? [[task, rate(base)] as const] : [])),
  )
  // Each task starts at its first known rate, so that a task's joining does not move the line.
  const rates = new Map(measured.flat().toReversed())
  let spent: number | null = null
  return past.map(({ experiment, header }, at) => {
    for (const [task, share] of measured[at] ?? []) rates.set(task, share)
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
      rollouts: rollouts.length,
      /** The mean of each task's latest pass rate in a base arm. */
      pass_rate: rates.size === 0 ? null : meanOf(rates),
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
  const known = sum(past, ({ experiment }) => experiment.rollouts.filter(({ loaded }) => loaded !== null).length)
  const loads = new Map<string, number>()
  for (const { experiment } of past)
    for (const { loaded, outcome } of experiment.rollouts)
      if (loaded !== null && outcome !== "invalid")
        for (const name of new Set(loaded)) loads.set(name, (loads.get(name) ?? 0) + 1)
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
      loaded: known === 0 ? null : (loads.get(item.name) ?? 0),
      earned:
        testsOf
          .get(item.name)
          ?.flatMap(({ entry }) => earnedBy(item, entry))
          .at(-1) ?? null,
    })),
  }
}
export type History = ReturnType<typeof historyOf>
