import { countsOf, type TaskCounts } from "../../stats/Counts.js"
import { reaches, standingOf } from "../audit/claims.js"
import type { BoundChart } from "../closure/Atlas.js"
import { isValid, type RunRow, type Stage } from "../runtime/Run.js"
import { describeFinding } from "../Stop.js"
import { exclusionOf, type Plan, type PlannedArm } from "./Plan.js"

export type ChartResult = "improved" | "regressed" | "noninferior" | "ambiguous" | "invalid"

/** A way in which the candidate did worse, with each arm's runs that were free of it. */
export interface Harm {
  readonly what: string
  readonly counts: TaskCounts
}

export interface ChartComparison {
  readonly bound: BoundChart
  readonly baseline: ReadonlyArray<RunRow>
  readonly candidate: ReadonlyArray<RunRow>
  readonly counts: TaskCounts
  readonly result: ChartResult
  /** Why the chart cannot select; null when it can. */
  readonly excluded: string | null
  /** Whether its runs should have counted and do not. */
  readonly gap: boolean
  readonly targeted: boolean
  /** For each check, the candidate's failures less the baseline's. */
  readonly hardDelta: Readonly<Record<string, number>>
  readonly stateDelta: Readonly<Record<string, number>>
  readonly protectedRegressions: ReadonlyArray<string>
  readonly harms: ReadonlyArray<Harm>
}

const failuresOf = (rows: ReadonlyArray<RunRow>) =>
  rows.flatMap((row) => row.oracle_results.filter(({ passed }) => passed === false))

const resultOf = (rows: ReadonlyArray<RunRow>, { base, candidate }: TaskCounts, repeats: number): ChartResult => {
  if (base.runs !== repeats || candidate.runs !== repeats) return "invalid"
  if (rows.some(({ status }) => status === "ambiguous")) return "ambiguous"
  return candidate.passes > base.passes ? "improved" : candidate.passes < base.passes ? "regressed" : "noninferior"
}

const gapIn = (rows: ReadonlyArray<RunRow>, result: ChartResult): string | undefined => {
  const finding = rows.find((row) => row.finding !== null)?.finding
  if (result === "invalid") return finding ? describeFinding(finding) : "some runs are missing"
  if (result === "ambiguous") return "some runs are ambiguous"
  return rows.every((row) => row.access_proved) ? undefined : "there is no access proof, so the claim is diagnostic"
}

/** Compares pass counts over equally many valid runs. Cost and preference play no part. */
export const compareChart = (
  plan: Plan,
  arm: PlannedArm,
  bound: BoundChart,
  rows: ReadonlyArray<RunRow>,
): ChartComparison => {
  const { tags, evaluator } = bound.chart
  const [baseline = [], candidate = []] = [plan.harnesses[0], arm].map(({ id }) => rows.filter((row) => row.v === id))
  const both = [...baseline, ...candidate]
  const tally = (runs: ReadonlyArray<RunRow>) =>
    countsOf(runs.filter(({ status }) => isValid(status)).map(({ status }) => status === "pass"))
  const counts = { base: tally(baseline), candidate: tally(candidate) }
  const result = resultOf(both, counts, plan.repeats)

  const [before, after] = result === "invalid" ? [[], []] : [failuresOf(baseline), failuresOf(candidate)]
  const rise = (id: string) =>
    after.filter((check) => check.id === id).length - before.filter((check) => check.id === id).length
  const deltas = (inStage: (stage: Stage) => boolean) =>
    Object.fromEntries(
      [...before, ...after].filter(({ stage, id }) => inStage(stage) && rise(id) !== 0).map(({ id }) => [id, rise(id)]),
    )
  const guarded = result === "regressed" ? tags.filter((tag) => arm.protected_chart_tags.includes(tag)) : []

  const worsened = evaluator.protected_dimensions.filter((id) => rise(id) > 0)
  const newCritical = new Set(
    after.filter(({ id, critical }) => critical && !before.some((check) => check.id === id)).map(({ id }) => id),
  )
  const targeted = arm.affected_chart_tags.length === 0 || tags.some((tag) => arm.affected_chart_tags.includes(tag))
  const onCheck = (id: string) => {
    const upheld = (runs: ReadonlyArray<RunRow>) =>
      countsOf(runs.map((run) => failuresOf([run]).every((check) => check.id !== id)))
    return { base: upheld(baseline), candidate: upheld(candidate) }
  }
  const harms = [
    ...worsened.map((id) => ({ what: `worsens the protected ${id}`, counts: onCheck(id) })),
    ...guarded.map((tag) => ({ what: `worsens the protected ${tag}`, counts })),
    ...[...newCritical].map((id) => ({ what: `newly fails the critical ${id}`, counts: onCheck(id) })),
    ...(targeted && result === "regressed" ? [{ what: "is targeted and passes less often", counts }] : []),
  ]

  const policy = exclusionOf(plan, bound)
  const standing = standingOf(bound)
  const weak = reaches(standing, "harness_selection")
    ? undefined
    : `its claim is ${standing.claim}${standing.lowered ? `, since ${standing.lowered}` : ""}`
  const gap = policy ? undefined : gapIn(both, result)
  const tie =
    standing.needsSeparation && result === "noninferior"
      ? "its attribution is weak, and the runs did not separate the arms"
      : undefined
  return {
    bound,
    baseline,
    candidate,
    counts,
    result,
    excluded: (policy && describeFinding(policy)) ?? gap ?? weak ?? tie ?? null,
    gap: gap !== undefined,
    targeted,
    hardDelta: deltas((stage) => stage !== "state_diff"),
    stateDelta: deltas((stage) => stage === "state_diff"),
    protectedRegressions: [...worsened, ...guarded],
    harms,
  }
}
