import { relative } from "node:path"
import type { Standing } from "../../domain/evolve/policyOf.js"
import type { CalibrationScore, SequentialScore } from "../../domain/evolve/scoreSequential.js"
import type { SweepScore } from "../../domain/evolve/scoreSweep.js"
import type { Summary } from "../../domain/sequential/index.js"
import { count, dollars, duration, percent } from "../../domain/wording.js"
import { nextCommand } from "../../services/evolve/nextCommand.js"
import type { Score } from "../../services/evolve/scoreResults.js"
import { lines, table } from "../framework/text.js"
import { effectText, indented, signed, tally } from "../report/phrases.js"

const MOST_ROWS = 25

const heading = (verdict: string, name: string, because: ReadonlyArray<string>) =>
  lines(`${verdict}  ${name}`, ...because.map(indented))

const taskTable = (head: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string | number>>) =>
  rows.length > 0 &&
  lines(
    "",
    indented(table([head, ...rows.slice(0, MOST_ROWS)])),
    rows.length > MOST_ROWS && `  and ${rows.length - MOST_ROWS} more: see \`cortex show\``,
    "",
  )

const usageLine = ({ costUsd, secs, tokens }: Summary<string, string>["usage"]) => {
  const changes = Object.entries({ tokens, dollars: costUsd, time: secs }).flatMap(([name, use]) =>
    typeof use?.change === "number" ? [`${name} ${signed(use.change)}%`] : [],
  )
  return changes.length > 0 && `usage   ${changes.join(", ")} a rollout`
}

const renderSummary = ({ effect, tasks, usage }: Summary<string, string>) =>
  lines(
    taskTable(
      ["TASK", "BASE", "CHANGED", "LOADED", "ROLE"],
      tasks
        .filter(({ base, candidate }) => base.runs + candidate.runs > 0)
        .map(({ base, candidate, id, loaded, role }) => [id, tally(base), tally(candidate), loaded ?? "?", role]),
    ),
    effect && `effect  ${effectText(effect)}`,
    usageLine(usage),
  )

const renderStanding = ({ because, name, summary, verdict }: Standing) =>
  lines(heading(verdict, name, because), summary && renderSummary(summary))

const renderSequential = (score: SequentialScore) => {
  const [only] = score.items
  if (score.kind === "prune") {
    return lines(
      table([
        ["ITEM", "VERDICT", "WHY"],
        ...score.items.map(({ because, name, verdict }) => [name, verdict, because.join(" ")]),
      ]),
      "",
    )
  }
  return score.items.length === 1 && only
    ? renderStanding({ ...only, verdict: score.verdict, because: score.verdict_because })
    : score.items.map(renderStanding).join("\n\n")
}

const renderCalibration = ({ calibration, title, verdict, verdict_because }: CalibrationScore) => {
  const { detectable, noise, tasks } = calibration
  const points = (share: number) => `${Math.round(share * 100)} points`
  const reach = (share: number | null) => (share === null ? "nothing" : points(share))
  return lines(
    heading(verdict, title, verdict_because),
    taskTable(
      ["TASK", "PASSED", "KIND"],
      tasks.map((task) => [task.id, tally(task), task.kind]),
    ),
    noise !== null && `noise   ${points(noise)} between identical arms, with one run of each task`,
    `power   ${detectable.budget} rollouts can show ${reach(detectable.onFailingTasks)} on the failing tasks (evaluate), ${reach(detectable.onSuite)} over the suite (compare)`,
    tasks.every(({ kind }) => kind === "saturated") &&
      "note    every task always passed, so no change can show a gain until you add harder ones",
  )
}

const renderSweep = (score: SweepScore) =>
  lines(
    heading(score.verdict, `${score.title} (${score.phase})`, score.verdict_because),
    taskTable(
      ["TASK", "BASE", "CAND", ""],
      score.per_task.map(({ base, cand, exposed, task }) => [
        task,
        percent(base),
        percent(cand),
        exposed ? "" : "unexposed",
      ]),
    ),
    score.invalid > 0 &&
      `invalid ${Object.entries(score.invalid_reasons)
        .map(([why, times]) => `${why} x${times}`)
        .join(", ")}`,
  )

/** The verdict, its reasons and its table. */
export const renderFindings = (score: Score): string => {
  if ("items" in score) return renderSequential(score)
  return "calibration" in score ? renderCalibration(score) : renderSweep(score)
}

export const renderScore = (score: Score): string =>
  lines(
    renderFindings(score),
    ...score.notes.map((note) => `note    ${note}`),
    `cost    ${count(score.rollouts, "rollout")}, ${dollars(score.cost_usd_total)}, ${duration(score.elapsed_secs ?? 0)}`,
    "further" in score &&
      score.verdict === "INCONCLUSIVE" &&
      `to go   about ${count(score.further.rollouts, "rollout")}, ${dollars(score.further.cost_usd)}`,
    `log     ${relative(process.cwd(), score.file)}`,
    `next    ${nextCommand(score)}`,
  )
