import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { fixedPlan, type Policy, type Request } from "../../experiment/Policy.js"
import { type Atlas, type BoundChart, isHoldout } from "../closure/Atlas.js"
import { isValid, type RunRow } from "../runtime/Run.js"
import { EmulatorStopped, type Finding, findingIn, found } from "../Stop.js"

export const PlannedArm = Schema.Struct({
  id: Schema.String,
  fingerprint: Schema.String,
  factor: Schema.NullOr(Schema.String),
  affected_chart_tags: Schema.Array(Schema.String),
  protected_chart_tags: Schema.Array(Schema.String),
})
export type PlannedArm = typeof PlannedArm.Type

/** What an experiment froze before its first run. With the rows, it gives every report. */
export const Plan = Schema.Struct({
  comparison_id: Schema.String,
  mode: Schema.Literal("run", "mutate", "compare"),
  contract_fingerprint: Schema.String,
  runtime_fingerprint: Schema.String,
  /** The baseline first. */
  harnesses: Schema.NonEmptyArray(PlannedArm),
  repeats: Schema.Number,
  isolation: Schema.Literal("bubblewrap", "portable"),
  /** All when null. */
  chart_ids: Schema.NullOr(Schema.Array(Schema.String)),
  /** Holdout groups that another comparison had used. */
  consumed_groups: Schema.Array(Schema.String),
})
export type Plan = typeof Plan.Type

/** Whether a log's start record is the emulator's. */
export const isStart = Schema.is(Schema.Struct({ t: Schema.String, plan: Plan }))

export const HoldoutUse = Schema.Struct({
  group_id: Schema.String,
  comparison_id: Schema.String,
  candidate_fingerprints: Schema.Array(Schema.String),
})
export type HoldoutUse = typeof HoldoutUse.Type

export const HOLDOUT_LOG = "holdout-use.jsonl"

export const chartsOf = (atlas: Atlas, { chart_ids }: Pick<Plan, "chart_ids">): ReadonlyArray<BoundChart> =>
  chart_ids === null ? atlas.charts : atlas.charts.filter(({ chart }) => chart_ids.includes(chart.chart_id))

/** Whether a run, made again, would go the same way. */
export const isRepeatable = ({ contract, charts }: Atlas): boolean =>
  contract.actor?.deterministic === true && charts.every(({ world }) => world?.machine?.noise === undefined)

/** Why policy keeps a chart from running, if it does. */
export const exclusionOf = (
  plan: Pick<Plan, "mode" | "isolation" | "consumed_groups">,
  bound: BoundChart,
): Finding | undefined => {
  const at = findingIn(bound.ref)
  if (bound.chart.kind === "observational")
    return at("attribution_ambiguous", "kind", "an observational chart only preserves evidence")
  if (!isHoldout(bound)) return undefined
  if (plan.mode !== "compare")
    return at("insufficient_evidence", "split.partition", "holdout runs only in a comparison of frozen candidates")
  if (plan.isolation === "portable")
    return at(
      "insufficient_evidence",
      "split.partition",
      "without a sandbox nothing can select, so holdout is left untouched",
    )
  return plan.consumed_groups.includes(bound.chart.split.group_id)
    ? at("holdout_contaminated", "split.group_id", `another comparison has used this group; see ${HOLDOUT_LOG}`)
    : undefined
}

/** Holdout comes last, so that a run that breaks down early leaves it untouched. The order of arms rotates. */
const scheduleOf = (charts: ReadonlyArray<BoundChart>, plan: Plan): ReadonlyArray<Request> =>
  charts
    .toSorted((left, right) => Number(isHoldout(left)) - Number(isHoldout(right)))
    .flatMap(({ chart }, index) =>
      Array.from({ length: plan.repeats }, (_, repeat) => {
        const turn = (index + repeat) % plan.harnesses.length
        return [...plan.harnesses.slice(turn), ...plan.harnesses.slice(0, turn)].map(({ id }) => ({
          task: chart.chart_id,
          arm: id,
        }))
      }).flat(),
    )

/** Every chart in every arm. A comparison stops paying once a required chart has a run that does not count. */
export const chartPolicy = (charts: ReadonlyArray<BoundChart>, plan: Plan): Policy<number, RunRow, "complete"> => {
  const schedule = scheduleOf(charts, plan)
  const required = new Set(charts.filter(({ entry }) => entry.required).map(({ chart }) => chart.chart_id))
  return {
    ...fixedPlan(schedule),
    observe: (settled, row) =>
      plan.mode === "compare" && required.has(row.t) && !isValid(row.status) ? schedule.length : settled + 1,
  }
}

/** The charts that policy lets run, or why none may. */
export const runnableCharts = (atlas: Atlas, plan: Plan): Either.Either<ReadonlyArray<BoundChart>, EmulatorStopped> => {
  const charts = chartsOf(atlas, plan)
  const runnable = charts.filter((bound) => exclusionOf(plan, bound) === undefined)
  return runnable.length > 0
    ? Either.right(runnable)
    : Either.left(new EmulatorStopped({ findings: found(charts.map((bound) => exclusionOf(plan, bound))) }))
}
