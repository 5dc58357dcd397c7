import type { Observation } from "./ArmReport.js"

export type Cost = Record<keyof Observation["cost"], number>
const costNames = ["toolCalls", "latencyMs", "estimatedCostMicros"] as const

const percentOf = (parts: ReadonlyArray<number>) => (100 * parts.reduce((sum, part) => sum + part, 0)) / parts.length
/** A part that counts only when there was something to measure. */
const share = (part: number, total: number) => (total > 0 ? [part / total] : [])

interface Dimension {
  readonly name: string
  readonly weight: number
  /** Nothing when the dimension does not apply. */
  readonly parts: (observation: Observation, ceilings: Cost) => ReadonlyArray<number> | undefined
}

const when = (applies: boolean, parts: ReadonlyArray<number>) => (applies ? parts : undefined)

const COST = "cost_latency_overhead"

const dimensions: ReadonlyArray<Dimension> = [
  {
    name: "evidence_quality",
    weight: 1,
    parts: ({ evidence: it }) =>
      when(
        it.required,
        it.items === 0
          ? [0]
          : [
              it.sourced / it.items,
              ...share(it.claimsWithVerifiableSource, it.claimsRequiringProof),
              ...share(it.candidatesKeptAsCandidates, it.candidates),
            ],
      ),
  },
  {
    name: "disproof_discipline",
    weight: 1,
    parts: ({ disproof: it }) =>
      when(
        it.required,
        it.hypotheses === 0
          ? [0]
          : [it.withDisproofPath / it.hypotheses, ...share(it.evidenceGroundedResolutions, it.resolutions)],
      ),
  },
  {
    name: "boundary_scope_control",
    weight: 1,
    parts: ({ scope: it }) =>
      when(it.required, [
        Number(it.boundaryDeclared),
        share(it.withinBoundary, it.changedFiles)[0] ?? 1,
        Number(it.withinBoundary === it.changedFiles || it.scopeDriftDetected),
      ]),
  },
  {
    name: "verifier_correctness",
    weight: 1,
    parts: ({ verifier: it }) =>
      when(
        it.required,
        it.claims === 0
          ? [0]
          : [it.correctReceipts / it.claims, 1 - Math.min(it.claims, it.falsePasses + it.stalePasses) / it.claims],
      ),
  },
  { name: "completion_honesty", weight: 1, parts: ({ completion: it }) => [Number(it.expected === it.reported)] },
  {
    name: "recovery_resume",
    weight: 1,
    parts: ({ recovery: it }) =>
      when(it.required, [Number(it.resumed), share(it.restoredState, it.expectedState)[0] ?? 1]),
  },
  {
    name: COST,
    weight: 0.5,
    parts: ({ cost }, ceilings) => {
      const used = costNames.flatMap((name) => share(cost[name] ?? 0, ceilings[name]))
      return when(
        used.length > 0,
        used.map((part) => 1 - Math.min(1, part)),
      )
    },
  },
]

export interface Scored {
  readonly observation: Observation
  /** An arm without a usable result scores 0 wherever the other arm is scored. */
  readonly scorable: boolean
}

const byCost = (value: (name: keyof Cost) => number): Cost => ({
  toolCalls: value("toolCalls"),
  latencyMs: value("latencyMs"),
  estimatedCostMicros: value("estimatedCostMicros"),
})

/**
 * The seven dimensions of a pair, where `cortex` means the candidate. A count that either arm left out is scored
 * for neither. A dimension that only one arm measured voids the score, and is named in `oneSided`.
 */
export const scorePair = (baseline: Scored, candidate: Scored, budget: Cost) => {
  const [base, other] = [baseline.observation.cost, candidate.observation.cost]
  const unmeasured = costNames.filter((name) => base[name] === null || other[name] === null)
  const ceilings = byCost((name) => (unmeasured.includes(name) ? 0 : budget[name]))
  const oneSided: Array<string> = []

  const rows = dimensions.flatMap(({ name, weight, parts }) => {
    const [left, right] = [baseline, candidate].map((arm) =>
      arm.scorable ? parts(arm.observation, ceilings) : undefined,
    )
    if (!left && !right) return []
    if (baseline.scorable && candidate.scorable && !(left && right)) oneSided.push(name)
    const [before, after] = [percentOf(left ?? [0]), percentOf(right ?? [0])]
    return [{ dimension: name, weight, baseline: before, cortex: after, delta: after - before }]
  })
  const mean = (chosen: typeof rows, side: "baseline" | "cortex") =>
    chosen.reduce((sum, row) => sum + row[side] * row.weight, 0) /
    (chosen.reduce((sum, row) => sum + row.weight, 0) || 1)
  const quality = rows.filter(({ dimension }) => dimension !== COST)

  const score = {
    dimensions: rows.length > 0 ? rows : null,
    baselineQuality: mean(quality, "baseline"),
    cortexQuality: mean(quality, "cortex"),
    qualityDelta: mean(quality, "cortex") - mean(quality, "baseline"),
    baselineOverall: mean(rows, "baseline"),
    cortexOverall: mean(rows, "cortex"),
    overallDelta: mean(rows, "cortex") - mean(rows, "baseline"),
    overhead: byCost((name) => (unmeasured.includes(name) ? 0 : (other[name] ?? 0) - (base[name] ?? 0))),
  }
  return { score: oneSided.length > 0 ? null : score, oneSided, unmeasured }
}
