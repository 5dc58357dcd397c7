import * as Arr from "effect/Array"
import type { Summary } from "../../experiment/Log.js"
import { count } from "../../wording.js"
import { shortFingerprint } from "../fingerprint.js"
import type { RunRow } from "../runtime/Run.js"
import type { Comparison } from "../verdict/recommend.js"
import { type ComparisonFile, limitationsOf, type Reported } from "./eer.js"
import { reportsFolder, runsFolder, runSummary } from "./executions.js"

const MAX_LISTED = 8

const listed = (items: ReadonlyArray<string>, separator = "; ") =>
  items.length === 0
    ? "none"
    : [...items.slice(0, MAX_LISTED), ...(items.length > MAX_LISTED ? [`${items.length - MAX_LISTED} more`] : [])].join(
        separator,
      )

const tallied = (words: ReadonlyArray<string>) =>
  listed(
    Object.entries(Arr.groupBy(words, (word) => word)).map(([word, all]) => `${all.length} ${word}`),
    ", ",
  )

export const nextRoute = (
  { executions }: Pick<Reported, "executions">,
  comparisons: ReadonlyArray<Comparison>,
): string => {
  if (comparisons.some(({ recommendation }) => recommendation === "adopt")) return "separately-authorize-adoption"
  const stopped = executions.filter(
    ({ status }) => status === "invalid_environment" || status === "unsupported_counterfactual",
  )
  if (stopped.some(({ termination_reason }) => /reconstructable|repeatable|fixture/.test(termination_reason)))
    return "reconstruct-world"
  if (stopped.length > 0) return "repair-contract"
  return comparisons.length > 0 ? "choose-factor" : "none"
}

const findingLines = (file: ComparisonFile) => {
  const deltas = [file.hard_oracle_delta, file.state_delta].flatMap((stage) =>
    Object.entries(stage).flatMap(([chart, checks]) =>
      Object.entries(checks).map(([id, rise]) => `${chart} ${id} ${rise > 0 ? "+" : ""}${rise}`),
    ),
  )
  const residual = file.residual_preference
  return [
    `Findings for ${file.candidate_id}:`,
    `- Hard-oracle and state deltas (failures): ${listed(deltas)}`,
    `- Protected regressions: ${listed(file.protected_regressions)}`,
    `- Residual preference: ${residual ? `${residual.result}, ${residual.order_stable ? "stable" : "not stable"} across both orders` : "not asked"}`,
    `- Charts that cannot select: ${listed(file.excluded_charts.map(({ chart_id, reason }) => `${chart_id} (${reason})`))}`,
    `- Recommendation: ${file.recommendation} (${file.reason})`,
  ]
}

/** The report for people. */
export const summaryText = (
  reported: Reported,
  comparisons: ReadonlyArray<Comparison>,
  files: ReadonlyArray<ComparisonFile>,
): string => {
  const { atlas, plan, executions, datasets } = reported
  const { contract, charts, closure } = atlas
  const runs = runSummary(executions)
  const groups = new Set(charts.map(({ chart }) => chart.split.group_id)).size
  const arms = plan.harnesses.map(
    ({ id, factor, fingerprint }) => `${id} ${shortFingerprint(fingerprint)}${factor ? ` (${factor})` : ""}`,
  )
  const unpassed = executions.filter(({ status }) => status !== "pass" && status !== "skipped")
  const problems = unpassed.map(
    ({ chart_id, status, limitations }) =>
      `${chart_id} ${status}${status === "hard_fail" || !limitations[0] ? "" : ` (${limitations[0]})`}`,
  )
  return [
    [
      "Emulated:",
      `- Source, origin, and limitations: ${contract.source.kind}, ${contract.origin}; ${listed(limitationsOf(atlas), " ")}`,
      `- Contract closure and fingerprints: ${count(closure.files.size, "file")}, ${atlas.fingerprint}`,
      `- Charts, groups, partitions, and support: ${count(charts.length, "chart")} in ${count(groups, "group")}; ${tallied(charts.map(({ chart }) => chart.split.partition))}; runs ended ${tallied(executions.flatMap(({ support_result }) => support_result ?? []))}`,
      `- Baseline, candidate, factor, and fresh runs: ${arms.join(", ")}; ${count(executions.length - runs.skipped_runs, "run")}`,
    ],
    [
      "Run summary:",
      `- Valid / passed / hard-failed / ambiguous: ${[runs.valid_runs, runs.passed_runs, runs.hard_failed_runs, runs.ambiguous_runs].join(" / ")}`,
      `- Invalid environment / unsupported / runtime error / skipped: ${[runs.invalid_environment_runs, runs.unsupported_runs, runs.runtime_error_runs, runs.skipped_runs].join(" / ")}`,
    ],
    ...(files.length > 0 ? files.map(findingLines) : [["Findings:", `- Runs that did not pass: ${tallied(problems)}`]]),
    [
      "Artifacts:",
      `- Source bundles, actors, worlds, traces, reports, and eligible datasets: ${[runsFolder(plan), reportsFolder(plan), ...Object.values(datasets)].join(", ")}`,
    ],
    ["Next route:", `- ${nextRoute(reported, comparisons)}`],
  ]
    .map((section) => section.join("\n"))
    .join("\n\n")
}

/** The result of a lone harness, for the engine's log. */
export const passSummary = (settled: ReadonlyArray<RunRow>): Summary => ({
  verdict: `${settled.filter(({ pass }) => pass === 1).length} of ${count(settled.filter(({ valid }) => valid === 1).length, "valid run")} passed`,
  because: [tallied(settled.map(({ status }) => status))],
})
