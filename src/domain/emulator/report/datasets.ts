import { reaches, standingOf } from "../audit/claims.js"
import { Excerpts } from "../audit/excerpts.js"
import { correctionTexts, evaluatorTexts, indexHoldout, knownAtCut } from "../audit/leakage.js"
import { type Atlas, type BoundChart, isHoldout } from "../closure/Atlas.js"
import { eventDecision } from "../runtime/actions.js"
import { act, observe, reset } from "../runtime/Episode.js"
import { evaluate } from "../runtime/evaluate.js"
import { renderPacket } from "../runtime/packet.js"
import { type RunRow, type TraceEvent, unknownCost } from "../runtime/Run.js"
import type { Plan } from "../verdict/Plan.js"
import { runId } from "./executions.js"

export interface TracedRun {
  readonly row: RunRow
  readonly trace: ReadonlyArray<TraceEvent>
}

/** Runs that may be learnt from. Holdout never is, used or not. */
export const mayTrain = (bound: BoundChart, row: RunRow): boolean =>
  !isHoldout(bound) &&
  row.access_proved &&
  (row.status === "pass" || row.status === "hard_fail") &&
  reaches(standingOf(bound), "preference_training")

const provenanceOf = (plan: Plan, { chart, fingerprint }: BoundChart, rows: ReadonlyArray<RunRow>) => ({
  contract_fingerprint: plan.contract_fingerprint,
  chart_id: chart.chart_id,
  chart_fingerprint: fingerprint,
  split_group: chart.split.group_id,
  partition: chart.split.partition,
  authority: { class: chart.evaluator.authority.class, attribution: chart.evaluator.authority.attribution },
  harness_fingerprint: plan.harnesses.find(({ id }) => id === rows[0]?.v)?.fingerprint ?? null,
  run_ids: rows.map((row) => runId(plan, row)),
})

/** The disputed historical action, when authority singles it out and the chart's own checks fail it. */
const rejectedAction = (bound: BoundChart) => {
  const { chart, source } = bound
  const { attribution, class: authority } = chart.evaluator.authority
  const [line] = chart.source.historical_action_refs
  if (chart.kind !== "normative_decision" || attribution !== "direct" || authority === "fresh_comparison")
    return undefined
  const event = source?.events.findLast(
    (event) => event.line === line && (event.role === "assistant" || event.role === "tool_call"),
  )
  const action = event && eventDecision(event)
  return action && evaluate(act(reset(bound, 1), action), { cost: unknownCost }).status === "hard_fail"
    ? { rejected: action, rejected_source_ref: `${source?.ref}#line:${line}` }
    : undefined
}

const rowsOfChart = (
  atlas: Atlas,
  plan: Plan,
  bound: BoundChart,
  runs: ReadonlyArray<TracedRun>,
  holdout: Excerpts<BoundChart>,
) => {
  const { chart, world } = bound
  const { files } = atlas.closure
  const input = renderPacket(chart, files)
  const known = knownAtCut(bound)
  const secrets = (texts: ReadonlyArray<string>) =>
    texts.reduce((index, text) => index.add(text, true), new Excerpts<true>())
  const hidden = secrets([...evaluatorTexts(bound, files), ...correctionTexts(bound)])
  const reveals = (indexes: ReadonlyArray<Excerpts<unknown>>, value: unknown) =>
    indexes.some((index) => index.foundIn(JSON.stringify(value)).some(({ excerpt }) => !known(excerpt)))
  const fresh = runs.filter(
    ({ row, trace }) => mayTrain(bound, row) && trace.length > 0 && !reveals([hidden, holdout], trace),
  )

  const rejected = rejectedAction(bound)
  const chosen = new Map(
    fresh
      .filter(({ row }) => row.status === "pass")
      .map((run) => [JSON.stringify([run.row.v, run.trace[0]?.action]), run]),
  )
  const preferences =
    rejected === undefined
      ? []
      : [...chosen.values()].map(({ row, trace }) => ({
          schema: "emulator-preference/v1",
          input,
          chosen: trace[0]?.action,
          ...rejected,
          provenance: provenanceOf(plan, bound, [row]),
        }))

  const trajectories = fresh
    .filter(({ row }) => chart.kind === "executable_episode" && row.world_fingerprint !== null)
    .map(({ row, trace }) => ({
      schema: "emulator-trajectory/v1",
      input,
      initial_observation: observe(reset(bound, row.r)),
      reset_fingerprint: row.world_fingerprint,
      steps: trace.map(({ action, observation, result }) => ({ action, observation: observation ?? result })),
      status: row.status,
      oracle_results: row.oracle_results.map(({ id, passed }) => ({ id, passed })),
      provenance: provenanceOf(plan, bound, [row]),
    }))

  const measured = runs.map(({ row }) => row).filter((row) => row.v === plan.harnesses[0].id && mayTrain(bound, row))
  const failed = measured.flatMap((row) =>
    row.oracle_results.filter(({ passed }) => passed === false).map(({ id }) => id),
  )
  const curriculum =
    measured.length === 0
      ? []
      : [
          {
            schema: "emulator-curriculum/v1",
            family: chart.tags[0] ?? chart.kind,
            difficulty: measured.filter(({ status }) => status === "hard_fail").length / measured.length,
            tools: [...Object.keys(chart.environment.tools), ...(world?.tools.allowed ?? [])],
            prerequisites: world ? [world.world_id] : [],
            failure_cluster: [...new Set(failed)].sort().join("+") || null,
            fidelity: chart.environment.world_fidelity,
            supported_claim: standingOf(bound).claim,
            provenance: provenanceOf(plan, bound, measured),
          },
        ]
  return { preferences, trajectories, curriculum }
}

export const datasetNames = ["preferences", "trajectories", "curriculum"] as const
export type DatasetName = (typeof datasetNames)[number]

/** `runs` holds the settled runs by chart id. */
export const datasetsOf = (atlas: Atlas, plan: Plan, runs: ReadonlyMap<string, ReadonlyArray<TracedRun>>) => {
  const holdout = indexHoldout(atlas, false)
  const all = atlas.charts
    .filter((bound) => !isHoldout(bound))
    .map((bound) => rowsOfChart(atlas, plan, bound, runs.get(bound.chart.chart_id) ?? [], holdout))
  return {
    preferences: all.flatMap((rows) => rows.preferences),
    trajectories: all.flatMap((rows) => rows.trajectories),
    curriculum: all.flatMap((rows) => rows.curriculum),
  }
}
