import { knownTotal } from "../../experiment/Log.js"
import type { Atlas } from "../closure/Atlas.js"
import type { Cost } from "../runtime/Run.js"
import type { ChartComparison } from "../verdict/compareChart.js"
import type { Plan } from "../verdict/Plan.js"
import type { Comparison } from "../verdict/recommend.js"
import { type Execution, runId, runSummary } from "./executions.js"
import { overallPreference, type Preference } from "./residualJudge.js"

/** The residual preferences of one candidate, by chart. They are reported beside a recommendation, after it is made. */
export type Preferences = ReadonlyMap<string, Preference>

const idOf = ({ bound }: ChartComparison) => bound.chart.chart_id

const byChart = (charts: ReadonlyArray<ChartComparison>, key: "hardDelta" | "stateDelta") =>
  Object.fromEntries(
    charts.filter((chart) => Object.keys(chart[key]).length > 0).map((chart) => [idOf(chart), chart[key]]),
  )

/** The candidate's total less the baseline's, where every run's figure is known. */
const costDelta = (charts: ReadonlyArray<ChartComparison>, key: keyof Cost) => {
  const signed = charts
    .filter(({ result }) => result !== "invalid")
    .flatMap(({ baseline, candidate }) => [
      ...candidate.map(({ spent }) => spent[key]),
      ...baseline.map(({ spent }) => spent[key] && -spent[key]),
    ])
  return signed.includes(null) ? null : knownTotal(signed)
}

const heading = (plan: Plan, { arm, recommendation }: Comparison) => ({
  comparison_id: plan.comparison_id,
  factor: arm.factor,
  baseline_harness_fingerprint: plan.harnesses[0].fingerprint,
  candidate_harness_fingerprint: arm.fingerprint,
  recommendation,
  authority_granted: false,
})

export const comparisonFile = (plan: Plan, comparison: Comparison, preferences: Preferences) => {
  const { arm, charts, reason, evidence } = comparison
  const eligible = charts.filter(({ excluded }) => excluded === null)
  return {
    schema: "emulator-harness-comparison/v1",
    ...heading(plan, comparison),
    candidate_id: arm.id,
    reason,
    contract_fingerprint: plan.contract_fingerprint,
    eligible_chart_ids: eligible.map(idOf),
    excluded_charts: charts.flatMap((chart) =>
      chart.excluded === null ? [] : [{ chart_id: idOf(chart), reason: chart.excluded }],
    ),
    targeted_improvements: eligible.filter(({ targeted, result }) => targeted && result === "improved").map(idOf),
    protected_regressions: charts.flatMap((chart) =>
      chart.protectedRegressions.map((name) => `${idOf(chart)}: ${name}`),
    ),
    hard_oracle_delta: byChart(charts, "hardDelta"),
    state_delta: byChart(charts, "stateDelta"),
    cost_delta: {
      tokens: costDelta(charts, "tokens"),
      usd: costDelta(charts, "cost_usd"),
      latency_ms: costDelta(charts, "latency_ms"),
    },
    residual_preference: overallPreference([...preferences.values()]),
    holdout_evidence: evidence,
  }
}

export type ComparisonFile = ReturnType<typeof comparisonFile>

export const limitationsOf = ({ contract, charts }: Atlas): ReadonlyArray<string> => [
  ...new Set([
    ...contract.source.limitations,
    ...charts.flatMap(({ chart, world }) => [
      ...chart.source.limitations,
      ...chart.claim.limitations,
      ...(world?.limitations ?? []),
    ]),
  ]),
]

export interface Reported {
  readonly atlas: Atlas
  readonly plan: Plan
  readonly executions: ReadonlyArray<Execution>
  readonly inventory: { readonly ref: string; readonly fingerprint: string }
  readonly datasets: Readonly<Record<string, string>>
}

/** EER-v1 for one candidate against the baseline, or for a lone harness. */
export const executionReport = (
  { atlas, plan, executions: all, inventory, datasets }: Reported,
  comparison: Comparison | undefined,
  preferences: Preferences,
) => {
  const executions = all.filter(
    ({ harness_id }) => harness_id === plan.harnesses[0].id || harness_id === comparison?.arm.id,
  )
  return {
    emulator_execution_report: {
      packet_version: "EER-v1",
      contract: {
        ref: atlas.closure.root,
        fingerprint: atlas.fingerprint,
        atlas_chart_fingerprints: atlas.charts.map(({ fingerprint }) => fingerprint),
        closure_inventory_ref: inventory.ref,
        closure_inventory_fingerprint: inventory.fingerprint,
      },
      comparison: comparison ? heading(plan, comparison) : null,
      run_summary: runSummary(executions),
      executions,
      chart_comparisons: (comparison?.charts ?? []).map((chart) => ({
        chart_id: idOf(chart),
        eligibility: chart.excluded ?? "eligible",
        baseline_runs: chart.baseline.map((row) => runId(plan, row)),
        candidate_runs: chart.candidate.map((row) => runId(plan, row)),
        hard_delta: chart.hardDelta,
        state_delta: chart.stateDelta,
        protected_regressions: chart.protectedRegressions,
        residual_preference: preferences.get(idOf(chart))?.result ?? null,
        result: chart.result,
      })),
      datasets,
      limitations: limitationsOf(atlas),
    },
  }
}
