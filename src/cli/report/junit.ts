import { explain } from "../../domain/report/Details.js"
import type { Experiment } from "../../domain/report/Experiment.js"
import type { DetailsById } from "../../domain/report/Report.js"
import { toneOf } from "../../domain/report/verdicts.js"
import { markup } from "./markup.js"
import { effectText } from "./phrases.js"

interface Case {
  readonly name: string
  readonly secs: number | null
  readonly problem: "failure" | "error" | "skipped" | undefined
  readonly message: string
  readonly output: string
}

const totals = (cases: ReadonlyArray<Case>) => {
  const total = (kind: Case["problem"]) => cases.filter(({ problem }) => problem === kind).length
  return markup`tests="${cases.length}" failures="${total("failure")}" errors="${total("error")}"`
}

const suite = (suiteName: string, cases: ReadonlyArray<Case>) => {
  const testCase = ({ message, name, output, problem, secs }: Case) => {
    const body =
      problem === undefined
        ? output !== "" && markup`<system-out>${output}</system-out>`
        : markup`<${problem} message="${message}">${output}</${problem}>`
    return markup`    <testcase classname="${suiteName}" name="${name}"${secs !== null && markup` time="${secs.toFixed(3)}"`}>${body}</testcase>\n`
  }
  const skipped = cases.filter(({ problem }) => problem === "skipped").length
  return markup`  <testsuite name="${suiteName}" ${totals(cases)} skipped="${skipped}">\n${cases.map(testCase)}  </testsuite>\n`
}

const verdictCase = (experiment: Experiment, met: boolean | undefined): Case => {
  const { because, findings, headline, notes, title, verdict, warnings } = experiment
  const passes = met ?? (toneOf(verdict) !== "bad" && verdict !== "RERUN")
  return {
    name: title,
    secs: experiment.elapsed_secs,
    problem: passes ? undefined : verdict === "RERUN" ? "error" : "failure",
    message: `${verdict}: ${headline}`,
    output: [
      `${verdict}: ${headline}`,
      ...warnings,
      ...because,
      ...findings.map((finding) => `${finding.name}: ${finding.verdict}, ${effectText(finding.effect)}`),
      ...notes,
    ].join("\n"),
  }
}

/** One case for the verdict, and one for each rollout under test. The baseline is the yardstick, so it has none. */
export const junitReport = (experiment: Experiment, details: DetailsById, met: boolean | undefined): string => {
  const { arms, rollouts } = experiment
  const casesOf = (arm: string) =>
    rollouts
      .filter((rollout) => rollout.arm === arm)
      .map((rollout): Case => ({
        name: rollout.id,
        secs: rollout.secs,
        problem: ({ pass: undefined, fail: "failure", invalid: "skipped" } as const)[rollout.outcome],
        message: explain(rollout, details.get(rollout.id)),
        output: details.get(rollout.id)?.check ?? "",
      }))
  const suites = [
    ["cortex.verdict", [verdictCase(experiment, met)]] as const,
    ...arms.slice(arms.length > 1 ? 1 : 0).map((arm) => [`cortex.arm.${arm}`, casesOf(arm)] as const),
  ]
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="cortex" ${totals(suites.flatMap(([, cases]) => cases))}>
${suites.map(([name, cases]) => suite(name, cases))}</testsuites>
`.source
}
