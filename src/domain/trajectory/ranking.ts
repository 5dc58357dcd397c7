import type { Summary } from "../experiment/Log.js"
import { countsOf, rate } from "../stats/Counts.js"
import { evidenceBeyondChance, passRateDifference } from "../stats/difference.js"
import { sum } from "../stats/numbers.js"
import { count, percent } from "../wording.js"
import type { ArmReport } from "./ArmReport.js"
import type { Comparison } from "./comparison.js"

const acrossRepeats = (comparisons: ReadonlyArray<Comparison>) => {
  const scores = comparisons.flatMap(({ score }) => score ?? [])
  if (scores.length === 0) return null
  return {
    meanQualityDelta: sum(scores, (score) => score.qualityDelta) / scores.length,
    meanOverallDelta: sum(scores, (score) => score.overallDelta) / scores.length,
    improved: scores.filter((score) => score.overallDelta > 0).length,
    regressed: scores.filter((score) => score.overallDelta < 0).length,
    overhead: {
      toolCalls: sum(scores, (score) => score.overhead.toolCalls),
      latencyMs: sum(scores, (score) => score.overhead.latencyMs),
      estimatedCostMicros: sum(scores, (score) => score.overhead.estimatedCostMicros),
    },
  }
}

/** Best first: by how often an arm succeeded, and only among equals by its scorecard. `names` starts with the baseline. */
export const rankArms = (
  names: ReadonlyArray<string>,
  runs: ReadonlyArray<ArmReport>,
  comparisons: ReadonlyArray<Comparison>,
) => {
  const countsFor = (name: string | undefined) =>
    countsOf(runs.filter(({ arm, counted }) => arm === name && counted).map(({ success }) => success))
  const base = countsFor(names[0])
  return names
    .map((arm, at) => {
      const candidate = countsFor(arm)
      const difference = at === 0 ? null : passRateDifference([{ base, candidate }])
      return {
        arm,
        baseline: at === 0,
        successes: candidate.passes,
        runs: candidate.runs,
        uncounted: runs.filter((run) => run.arm === arm && !run.counted).length,
        successRate: candidate.runs === 0 ? null : rate(candidate),
        versusBaseline: difference && { ...difference, ...evidenceBeyondChance([{ base, candidate }]) },
        scorecard: acrossRepeats(comparisons.filter(({ candidateArm }) => candidateArm === arm)),
      }
    })
    .toSorted(
      (left, right) =>
        (right.successRate ?? -1) - (left.successRate ?? -1) ||
        (right.scorecard?.meanOverallDelta ?? 0) - (left.scorecard?.meanOverallDelta ?? 0),
    )
}
export type Standing = ReturnType<typeof rankArms>[number]

const signed = (share: number) => `${share > 0 ? "+" : ""}${percent(share)}`

const describeDifference = ({ estimate, low, high }: NonNullable<Standing["versusBaseline"]>): string =>
  `${signed(estimate)} (${signed(low)} to ${signed(high)})`

export const summarize = (ranking: ReadonlyArray<Standing>): Summary => {
  const baseline = ranking.find((standing) => standing.baseline)?.arm
  const clear = (direction: "better" | "worse") => {
    const arms = ranking.filter(({ versusBaseline }) => versusBaseline?.beyondChance === direction)
    return arms.length === 0 ? [] : [`${arms.map(({ arm }) => arm).join(", ")} did ${direction} than ${baseline}`]
  }
  const findings = [...clear("better"), ...clear("worse")]
  const otherwise = ranking.some(({ successes }) => successes > 0)
    ? `No arm differs from ${baseline} beyond chance`
    : "No arm succeeded"
  return {
    verdict: findings.length > 0 ? `Beyond chance, ${findings.join("; ")}` : otherwise,
    because: ranking.map(
      ({ arm, successes, runs, uncounted, versusBaseline }) =>
        `${arm} succeeded in ${successes} of ${count(runs, "run")}` +
        (versusBaseline ? `: ${describeDifference(versusBaseline)} against ${baseline}` : "") +
        (uncounted > 0 ? `; ${uncounted} more did not count` : ""),
    ),
  }
}

/** The required arms that did not succeed every time. */
export const unmetRequirements = (ranking: ReadonlyArray<Standing>, required: ReadonlyArray<string>) =>
  ranking
    .filter(({ arm }) => required.includes(arm) || required.includes("all"))
    .filter(({ successes, runs, uncounted }) => successes < runs + uncounted)
    .map(({ arm }) => arm)
