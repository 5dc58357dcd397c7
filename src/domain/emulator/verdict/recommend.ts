import * as Arr from "effect/Array"
import type { Summary } from "../../experiment/Log.js"
import type { TaskCounts } from "../../stats/Counts.js"
import { evidenceBeyondChance, type Interval, passRateDifference } from "../../stats/difference.js"
import { count } from "../../wording.js"
import { type Atlas, isHoldout } from "../closure/Atlas.js"
import type { RunRow } from "../runtime/Run.js"
import { type ChartComparison, compareChart } from "./compareChart.js"
import { chartsOf, isRepeatable, type Plan, type PlannedArm } from "./Plan.js"

export type Recommendation = "adopt" | "reject" | "insufficient_evidence"

const ALPHA = 0.05
const MIN_HOLDOUT_GROUPS = 2

export interface Comparison {
  readonly arm: PlannedArm
  readonly charts: ReadonlyArray<ChartComparison>
  /** On the targeted holdout charts, which the candidate's author has not seen. */
  readonly evidence: { readonly p_better: number; readonly alpha: number; readonly difference: Interval | null }
  readonly recommendation: Recommendation
  readonly reason: string
}

const idOf = ({ bound }: ChartComparison) => bound.chart.chart_id

const harmsIn = (charts: ReadonlyArray<ChartComparison>) =>
  charts.flatMap((chart) => chart.harms.map(({ what, counts }) => ({ chart, counts, text: `${idOf(chart)} ${what}` })))

const isLoss = (counts: ReadonlyArray<TaskCounts>, alpha = ALPHA) => evidenceBeyondChance(counts).pWorse <= alpha

/** Whether its runs vary within an arm, and so much that another deal of them would look like a loss. */
const isErratic = ({ counts: { base, candidate } }: ChartComparison) => {
  const passes = base.passes + candidate.passes
  const most = Math.min(passes, base.runs)
  return (
    [base, candidate].some((arm) => arm.passes > 0 && arm.passes < arm.runs) &&
    isLoss([{ base: { ...base, passes: most }, candidate: { ...candidate, passes: passes - most } }])
  )
}

/** Harm that luck does not explain. Each erratic chart was another chance of bad luck, so they share the limit. */
const provenHarm = (charts: ReadonlyArray<ChartComparison>, repeatable: boolean): string | undefined => {
  const erratic = new Set(charts.filter(isErratic))
  const alone = harmsIn(charts).find(
    ({ chart, counts }) => repeatable || isLoss([counts], ALPHA / (erratic.size + Number(!erratic.has(chart)))),
  )
  const together = isLoss(charts.filter(({ targeted }) => targeted).map(({ counts }) => counts))
  return alone?.text ?? (together ? "the targeted charts together pass less often" : undefined)
}

const decide = (
  charts: ReadonlyArray<ChartComparison>,
  evidence: Comparison["evidence"],
  repeatable: boolean,
): readonly [Recommendation, string] => {
  const lacking = (reason: string) => ["insufficient_evidence", reason] as const
  const gaps = charts.filter(({ gap, bound }) => gap && bound.entry.required)
  // The chart that stopped the comparison says more than those that it left without runs.
  const gap =
    gaps.find(({ baseline, candidate }) => [...baseline, ...candidate].some(({ finding }) => finding)) ?? gaps[0]
  if (gap) return lacking(`the required ${idOf(gap)} does not count: ${gap.excluded}`)

  const eligible = charts.filter(({ excluded }) => excluded === null)
  const harm = provenHarm(eligible, repeatable)
  if (harm !== undefined) return ["reject", `regression: ${harm}`]
  // Nothing is adopted over a harm, even one that cannot reject.
  const [doubt] = harmsIn(eligible)
  if (doubt) return lacking(`observed_association: ${doubt.text}, though within chance`)
  const [protest] = harmsIn(charts)
  if (protest) return lacking(`observed_association: ${protest.text}, though that chart cannot select`)

  const holdout = eligible.filter(({ bound }) => isHoldout(bound))
  const groups = new Set(holdout.map(({ bound }) => bound.chart.split.group_id)).size
  if (groups < MIN_HOLDOUT_GROUPS)
    return lacking(`${count(groups, "untouched holdout group")} can select, and ${MIN_HOLDOUT_GROUPS} are needed`)
  const improved = holdout.filter(({ targeted, result }) => targeted && result === "improved").length
  if (improved === 0) return lacking("no targeted holdout chart improved")
  const gain = `${count(improved, "targeted holdout chart")} improved`
  const chance = `p = ${evidence.p_better.toPrecision(2)}, limit ${evidence.alpha.toPrecision(2)}`
  return evidence.p_better <= evidence.alpha
    ? ["adopt", `paired_replay_delta: ${gain}, beyond chance (${chance}), and nothing protected worsened`]
    : lacking(`${gain}, but within chance (${chance})`)
}

/** One recommendation for each candidate. They share the chance of a false adoption. */
export const recommend = (atlas: Atlas, plan: Plan, settled: ReadonlyArray<RunRow>): ReadonlyArray<Comparison> => {
  const [, ...candidates] = plan.harnesses
  const rowsByChart = new Map(Object.entries(Arr.groupBy(settled, (row) => row.t)))
  return candidates.map((arm) => {
    const charts = chartsOf(atlas, plan).map((bound) =>
      compareChart(plan, arm, bound, rowsByChart.get(bound.chart.chart_id) ?? []),
    )
    const unseen = charts
      .filter(({ bound, excluded, targeted }) => excluded === null && targeted && isHoldout(bound))
      .map(({ counts }) => counts)
    const evidence = {
      p_better: evidenceBeyondChance(unseen).pBetter,
      alpha: ALPHA / candidates.length,
      difference: passRateDifference(unseen),
    }
    const [recommendation, reason] = decide(charts, evidence, isRepeatable(atlas))
    return { arm, charts, evidence, recommendation, reason }
  })
}

export const summaryOf = (comparisons: ReadonlyArray<Comparison>): Summary => ({
  verdict: comparisons
    .map(({ arm, recommendation }) => (comparisons.length > 1 ? `${arm.id}: ${recommendation}` : recommendation))
    .join(", "),
  because: comparisons.map(({ arm, reason }) => `${arm.id}: ${reason}`),
})
