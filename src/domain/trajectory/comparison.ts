import type { ArmReport } from "./ArmReport.js"
import { millisOf } from "./duration.js"
import { armNames, type Manifest } from "./Manifest.js"
import { scorePair } from "./scorecard.js"

const compare = (manifest: Manifest, baseline: ArmReport, candidate: ArmReport) => {
  const { budget } = manifest
  const { score, oneSided, unmeasured } = scorePair(baseline, candidate, {
    toolCalls: budget.max_tool_calls,
    latencyMs: millisOf(budget.max_wall_time),
    estimatedCostMicros: budget.max_estimated_cost_micros,
  })
  const unscorable = [baseline, candidate].filter(({ scorable }) => !scorable)
  const gain = Number(candidate.success) - Number(baseline.success)
  return {
    comparison: {
      baselineArm: baseline.arm,
      candidateArm: candidate.arm,
      repeat: candidate.repeat,
      /** The oracle's word alone. The scorecard describes how the arms worked, and cannot overrule it. */
      outcome: gain > 0 ? ("better" as const) : gain < 0 ? ("worse" as const) : ("same" as const),
      baselineSuccess: baseline.success,
      candidateSuccess: candidate.success,
      unmeasured,
      score: score && {
        name: `${manifest.id}/${candidate.arm}`,
        category: "empirical_trajectory",
        baselineProtocol: `fixed manifest v${manifest.schema_version}; ${baseline.arm} baseline`,
        ...score,
      },
    },
    warnings: [
      ...unscorable.map(({ arm }) => `${arm} scores 0 where it left no result to score`),
      ...oneSided.map((name) => `${candidate.arm} has no score: only one of it and ${baseline.arm} measured ${name}`),
      ...(unscorable.length > 0 ? [] : unmeasured).map(
        (name) => `${name} is not scored for ${candidate.arm}: it or ${baseline.arm} did not report it`,
      ),
    ],
  }
}

/** Each candidate against the baseline of the same repeat, where both runs count. */
export const compareArms = (manifest: Manifest, arms: ReadonlyArray<ArmReport>) => {
  const [first] = armNames(manifest)
  const counted = arms.filter((run) => run.counted)
  const baselines = new Map(counted.filter(({ arm }) => arm === first).map((run) => [run.repeat, run]))
  const pairs = counted.flatMap((run) => {
    const baseline = baselines.get(run.repeat)
    return baseline === undefined || baseline === run ? [] : [compare(manifest, baseline, run)]
  })
  return {
    comparisons: pairs.map(({ comparison }) => comparison),
    warnings: [...new Set(pairs.flatMap(({ warnings }) => warnings))],
  }
}
export type Comparison = ReturnType<typeof compare>["comparison"]
