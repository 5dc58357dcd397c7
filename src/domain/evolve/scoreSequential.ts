import { knownTotal, replay, settledRows } from "../experiment/Log.js"
import { calibrate } from "../stats/calibration.js"
import { rate, ranInBoth, type TaskCounts } from "../stats/Counts.js"
import { horizonFor } from "./Design.js"
import { policyOf, type Standing } from "./policyOf.js"
import { type Account, account, caveats, type Results, whyNeverLoaded } from "./Results.js"
import { tallyTasks } from "./scoreSweep.js"

/** Of several verdicts, the experiment as a whole takes the one that calls for action first. */
const precedence = ["RERUN", "KEEP", "ACCEPT", "INCONCLUSIVE", "KILL", "REJECT"]
const rank = ({ verdict }: Standing) => (precedence.includes(verdict) ? precedence.indexOf(verdict) : precedence.length)

const blockers = (results: Results, facts: Account, decided: boolean): ReadonlyArray<string> => {
  const reasons = Object.entries(facts.invalid_reasons).map(([why, times]) => `${why} x${times}`)
  return [
    facts.cli_versions.length > 1 &&
      `The agent's version changed during the experiment: ${facts.cli_versions.join(", ")}.`,
    facts.incomplete &&
      `Rollouts stayed invalid after their retries (${reasons.join(", ")}). Mend the cause, then run \`cortex resume\`.`,
    !decided &&
      results.end === undefined &&
      (results.running
        ? "The experiment is still running."
        : "The experiment was interrupted. `cortex resume` continues it."),
  ].filter((reason) => reason !== false)
}

const perTask = (tasks: ReadonlyArray<TaskCounts & { readonly id: string; readonly loaded?: number | null }>) =>
  tasks.filter(ranInBoth).map(({ base, candidate, id, loaded }) => ({
    task: id,
    base: rate(base),
    cand: rate(candidate),
    delta: rate(candidate) - rate(base),
    exposed: loaded !== 0,
  }))

const frame = (
  results: Results,
  facts: Account,
  blocked: ReadonlyArray<string>,
  verdict: string,
  because: ReadonlyArray<string>,
) => ({
  verdict: blocked.length > 0 ? "RERUN" : verdict,
  verdict_because: blocked.length > 0 ? blocked : because,
  scorable: blocked.length === 0,
  blocked_because: blocked,
  gates_failed: [] as ReadonlyArray<string>,
  notes: caveats(results),
  thresholds: results.header.thresholds ?? null,
  ...facts,
})

/** Replays a sequential experiment's log. With several candidates or items, `focus` names the one to report. */
export const scoreSequential = (results: Results, focus?: string) => {
  const { header } = results
  const policy = policyOf(header)
  const { state, verdict } = replay(policy, results.rows)
  const standings = policy.standings(state)
  const [first] = standings.toSorted((left, right) => rank(left) - rank(right))
  const lead = standings.find(({ name }) => name === focus) ?? first
  const named =
    lead !== undefined && Object.hasOwn(header.candidates, lead.name) ? { ...header, candidate: lead.name } : header
  const facts = account({ ...results, header: named }, lead?.summary?.arm)
  const decided = verdict !== undefined || (lead?.name === focus && lead?.verdict !== "INCONCLUSIVE")
  const recorded = results.end?.stop === "decided" ? results.end.summary?.verdict : undefined
  const altered =
    recorded !== undefined && recorded !== "RERUN" && (verdict === undefined || recorded !== first?.verdict)
  const blocked = altered
    ? [`The rows no longer lead to the ${recorded} that the file records: some were changed or lost.`]
    : blockers(results, facts, decided)
  // Resuming repeats the invalid rollouts, which could change any verdict drawn so far.
  const allVoid = altered || facts.incomplete || facts.cli_versions.length > 1

  const further = verdict === undefined ? policy.furtherRollouts(state) : 0
  const costs = settledRows(results.rows).flatMap((row) =>
    row.valid === 1 && row.cost_usd !== null ? [row.cost_usd] : [],
  )
  const spent = knownTotal(costs)
  const neverLoaded = lead?.summary?.cause === "NeverLoaded" && header.mode === "add" && header.candidate !== ""
  const hint = neverLoaded ? [`Here, ${whyNeverLoaded(header.candidate_kind, facts.candidate_visible_runs)}.`] : []
  return {
    ...frame(results, facts, blocked, lead?.verdict ?? "INCONCLUSIVE", [...(lead?.because ?? []), ...hint]),
    per_task: perTask(lead?.summary?.tasks ?? []),
    /** What a verdict would still take, roughly. */
    further: { rollouts: further, cost_usd: spent === null ? null : (spent / costs.length) * further },
    /** One for each candidate, or for each item of a group removal. */
    items: standings.map((standing) =>
      blocked.length > 0 && (standing.verdict === "INCONCLUSIVE" || allVoid)
        ? { ...standing, verdict: "RERUN", because: blocked }
        : standing,
    ),
  }
}
export type SequentialScore = ReturnType<typeof scoreSequential>

/** Reads a run of two identical arms. */
export const scoreCalibration = (results: Results, budget: number) => {
  const facts = account(results)
  const tasks = [...tallyTasks(results)].map(([id, { base, cand }]) => ({ id, base, candidate: cand }))
  const calibration = calibrate(tasks, Math.min(budget, horizonFor(budget, tasks.length)))
  const because = calibration.armsDiffer
    ? "Two identical arms differed by more than chance allows: something other than the harness sways these tasks."
    : "Two identical arms differed by no more than chance."
  const cutShort = facts.truncated
    ? ["The budget ran out first. `cortex resume --budget-usd <more>` continues it."]
    : []
  return {
    ...frame(
      results,
      facts,
      [...cutShort, ...blockers(results, facts, results.end?.event === "done")],
      calibration.armsDiffer ? "UNSTABLE" : "CALIBRATED",
      [because],
    ),
    per_task: perTask(tasks),
    calibration,
  }
}
export type CalibrationScore = ReturnType<typeof scoreCalibration>

const CURVE_POINTS = 120

/** The evidence for each candidate as the rollouts came in, against what they had cost. */
export const evidenceCurve = (results: Results) => {
  const policy = policyOf(results.header)
  const stride = Math.ceil(results.rows.length / CURVE_POINTS)
  const points: Array<{ name: string; rollouts: number; costUsd: number | null; value: number; threshold: number }> = []
  let rollouts = 0
  let costUsd: number | null = null
  const mark = (state: unknown) => {
    for (const { name, summary } of policy.standings(state))
      if (summary) points.push({ name, rollouts, costUsd, ...summary.evidence })
  }
  const { state } = replay(policy, results.rows, (next, row) => {
    costUsd = knownTotal([costUsd, row.cost_usd])
    if (++rollouts % stride === 0) mark(next)
  })
  if (rollouts % stride > 0) mark(state)
  return points
}
