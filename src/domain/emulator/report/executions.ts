import { evidenceFolder } from "../../experiment/Log.js"
import { standingOf } from "../audit/claims.js"
import type { Atlas, BoundChart } from "../closure/Atlas.js"
import { fingerprintValue } from "../fingerprint.js"
import { evidenceNames, isValid, type RunRow, type Status } from "../runtime/Run.js"
import { describeFinding } from "../Stop.js"
import { chartsOf, exclusionOf, type Plan, type PlannedArm } from "../verdict/Plan.js"

export const runsFolder = ({ comparison_id }: Pick<Plan, "comparison_id">): string => `runs/${comparison_id}`
export const reportsFolder = ({ comparison_id }: Plan): string => `reports/${comparison_id}`
export const logRef = (plan: Pick<Plan, "comparison_id">): string => `${runsFolder(plan)}/rollouts.jsonl`

export const runId = ({ comparison_id }: Plan, { seq, attempt }: RunRow): string =>
  `run-${comparison_id.replace(/^\w+-/, "")}-${seq}.${attempt}`

const executionOf = (plan: Plan, bound: BoundChart, arm: PlannedArm, row: RunRow | undefined) => {
  const { chart } = bound
  const finding = row ? row.finding : exclusionOf(plan, bound)
  const evidence = (name: string, kept: boolean | undefined) =>
    row && kept ? `${evidenceFolder(logRef(plan), row)}/${name}` : null
  const started = row && row.inventory_fingerprint !== null
  const judged = row && isValid(row.status)
  const lowered = standingOf(bound).lowered
  return {
    run_id: row
      ? runId(plan, row)
      : `run-${plan.comparison_id.replace(/^\w+-/, "")}-skipped-${chart.chart_id}-${arm.id}`,
    chart_id: row?.t ?? chart.chart_id,
    chart_fingerprint: bound.fingerprint,
    chart_kind: chart.kind,
    partition: chart.split.partition,
    split_group: chart.split.group_id,
    harness_id: arm.id,
    harness_fingerprint: arm.fingerprint,
    repeat_id: row?.r ?? null,
    runtime_fingerprint: plan.runtime_fingerprint,
    world_fingerprint: row?.world_fingerprint ?? null,
    actor_input_fingerprint: row?.actor_input_fingerprint ?? null,
    actor_readable_inventory_fingerprint: row?.inventory_fingerprint ?? null,
    actor_access_proof_ref: evidence(evidenceNames.access, started),
    evaluator_fingerprint: chart.evaluator.evaluator_fingerprint ?? fingerprintValue(chart.evaluator),
    support_result: row?.support_result ?? null,
    status: row?.status ?? ("skipped" as const),
    termination_reason: row?.termination_reason ?? ("policy_excluded" as const),
    hard_oracle_results_ref: evidence(evidenceNames.oracles, judged),
    state_diff_ref: evidence(evidenceNames.stateDiff, judged),
    trace_ref: evidence(evidenceNames.trace, started),
    // Agents report one total of tokens.
    cost: {
      input_tokens: null,
      output_tokens: null,
      latency_ms: row?.spent.latency_ms ?? null,
      total_tokens: row?.spent.tokens ?? null,
      usd: row?.spent.cost_usd ?? null,
    },
    limitations: [
      finding && describeFinding(finding),
      judged && !row.access_proved && "no access proof: diagnostic only",
      judged && lowered && `claim lowered: ${lowered}`,
      judged && bound.world?.machine?.noise && "seed_control: the world is seeded; for the actor it is unavailable",
    ].filter((limitation) => typeof limitation === "string"),
  }
}

export type Execution = ReturnType<typeof executionOf>

/** Every attempt once, and one `skipped` row for each arm of a chart that policy kept from running. */
export const executionsOf = (
  atlas: Atlas,
  plan: Plan,
  rows: ReadonlyArray<RunRow>,
  chartNamed: (task: string) => BoundChart | undefined,
): ReadonlyArray<Execution> => {
  const ran = rows.flatMap((row) => {
    const [bound, arm] = [chartNamed(row.t), plan.harnesses.find(({ id }) => id === row.v)]
    return bound && arm ? [executionOf(plan, bound, arm, row)] : []
  })
  const skipped = chartsOf(atlas, plan).filter((bound) => exclusionOf(plan, bound))
  return [...ran, ...skipped.flatMap((bound) => plan.harnesses.map((arm) => executionOf(plan, bound, arm, undefined)))]
}

/** A resumed log repeats an unsupported run's row without running it again; only the first is a run. */
export const withoutEchoes = (rows: ReadonlyArray<RunRow>): ReadonlyArray<RunRow> => {
  const unsupported = new Set<number | undefined>()
  return rows.filter(
    (row) => !unsupported.has(row.seq) && (row.status !== "unsupported_counterfactual" || unsupported.add(row.seq)),
  )
}

export const runSummary = (executions: ReadonlyArray<{ readonly status: Status }>) => {
  const total = (status: Status) => executions.filter((execution) => execution.status === status).length
  return {
    valid_runs: executions.filter(({ status }) => isValid(status)).length,
    invalid_environment_runs: total("invalid_environment"),
    unsupported_runs: total("unsupported_counterfactual"),
    passed_runs: total("pass"),
    hard_failed_runs: total("hard_fail"),
    ambiguous_runs: total("ambiguous"),
    runtime_error_runs: total("runtime_error"),
    skipped_runs: total("skipped"),
  }
}
