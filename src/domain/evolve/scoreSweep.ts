import { settledRows } from "../experiment/Log.js"
import { withRun } from "../stats/Counts.js"
import { naturally, percent } from "../wording.js"
import { decimal, exceeds, ratio } from "./Fraction.js"
import { type Gate, measure } from "./gates.js"
import type { TaskTally, Thresholds } from "./Header.js"
import { type Account, account, caveats, type Results, tracksLoading, visible, whyNeverLoaded } from "./Results.js"

export type SweepVerdict = "KEEP" | "KILL" | "CONFIRM" | "RECHECK" | "ACCEPT" | "REJECT" | "UNMEASURED" | "RERUN"

const untried: TaskTally = { base: { passes: 0, runs: 0 }, cand: { passes: 0, runs: 0 }, exposed: false }

/** Each task's valid rollouts, added to `earlier`. */
export const tallyTasks = (
  results: Results,
  earlier: Readonly<Record<string, TaskTally>> = {},
): ReadonlyMap<string, TaskTally> => {
  const { candidate, replaced } = results.header
  const rows = settledRows(results.rows)
  const exposureUnknown = rows.some((row) => row.valid === 1 && (!row.visible || !row.skills))
  const tallies = new Map(Object.entries(earlier))
  for (const row of rows) {
    const inBase = row.v === "base"
    const tally = tallies.get(row.t) ?? untried
    const { base, cand } = tally
    const exposed = tally.exposed || exposureUnknown || visible(row, inBase ? replaced : [candidate])
    const counted = withRun(inBase ? base : cand, row.pass === 1)
    tallies.set(
      row.t,
      row.valid === 0 ? tally : { base: inBase ? counted : base, cand: inBase ? cand : counted, exposed },
    )
  }
  return new Map([...tallies].toSorted(([left], [right]) => naturally(left, right)))
}

const blockers = (
  results: Results,
  facts: Account,
  thresholds: Thresholds,
  tasks: { measured: number; unmeasured: ReadonlyArray<string>; missing: ReadonlyArray<string> },
) => {
  const { header, end } = results
  const overLimit = (rows: number) =>
    rows > 0 && exceeds(ratio(rows, facts.rollouts), decimal(thresholds.max_invalid_rate))
  const starved = settledRows(results.rows).filter(
    (row) => (row.load ?? 0) > 3 * (header.parallel?.cpus ?? Infinity),
  ).length
  return [
    end === undefined &&
      (results.running ? "the sweep is still running" : "the sweep did not finish; `cortex resume` continues it"),
    facts.truncated && "the sweep was truncated at its budget",
    facts.incomplete && "the sweep ended incomplete; `cortex resume` retries what is missing",
    overLimit(facts.invalid) && `invalid rollout rate ${percent(facts.invalid_rate)} exceeds limit`,
    tasks.measured === 0 && "no task was measured under both variants",
    tasks.unmeasured.length > 0 &&
      `tasks not measured under both variants at k=${header.k}: ${tasks.unmeasured.join(",")}`,
    facts.firing_unknown_runs > 0 && `what loaded is unknown in ${facts.firing_unknown_runs} rollouts`,
    facts.cli_versions.length > 1 && `the agent's version changed during the sweep: ${facts.cli_versions.join(", ")}`,
    tasks.missing.length > 0 && `planned tasks have no rollout: ${tasks.missing.join(",")}`,
    facts.rollouts < (header.jobs ?? 0) && `only ${facts.rollouts} of ${header.jobs} rollouts ran`,
    header.workers > 1 &&
      overLimit(starved) &&
      `the machine was overloaded in ${starved} rollouts; raise measurement.parallel.cpus_per_rollout`,
  ].filter((reason) => reason !== false)
}

const texts = (gates: ReadonlyArray<Gate>): ReadonlyArray<string> => gates.map(({ text }) => text)

type Decision = readonly [verdict: SweepVerdict, because: ReadonlyArray<string>, failed: ReadonlyArray<Gate>]

const decideAddition = (facts: Account, measured: ReturnType<typeof measure>): Decision => {
  const neverLoaded: ReadonlyArray<Gate> =
    facts.candidate_fired_runs === 0 ? [{ number: 5, text: "gate5 the candidate never loaded" }] : []
  const all = [...measured.additionGates, ...neverLoaded]
  const failed = facts.phase === "screen" ? all.filter(({ number }) => number === 1 || number === 5) : all
  if (measured.uninformative) {
    return measured.collapsed.length > 0
      ? ["KILL", texts(all), failed]
      : [
          "RERUN",
          ["no task could show a gain: each either always passed without the candidate or never passed at all"],
          failed,
        ]
  }
  if (failed.length === 0) return [facts.phase === "screen" ? "CONFIRM" : "KEEP", ["all gates passed"], failed]
  return [
    facts.phase !== "screen" && failed.every(({ number }) => number === 2 || number === 3) ? "RECHECK" : "KILL",
    texts(failed),
    failed,
  ]
}

const decideRemoval = (facts: Account, { removalGates: failed }: ReturnType<typeof measure>): Decision => {
  if (failed.length > 0) return [facts.phase === "screen" ? "KILL" : "REJECT", texts(failed), failed]
  if (facts.phase === "screen") return ["CONFIRM", ["all gates passed"], failed]
  if (facts.replaced_fired_runs) return ["ACCEPT", ["all gates passed"], failed]
  return [
    "UNMEASURED",
    [
      facts.replaced_fired_runs === null
        ? "what loaded was not recorded"
        : "no replaced item fired, so its removal was never tested",
    ],
    failed,
  ]
}

/** Scores one fixed-design sweep by itself. A recheck also needs its confirm: see `scoreRecheck`. */
export const scoreSweep = (results: Results, thresholds: Thresholds) => {
  const { header } = results
  const facts = account(results)
  const own = tallyTasks(results)
  const isMeasured = (task: string) =>
    [own.get(task)?.base, own.get(task)?.cand].every((tally) => (tally?.runs ?? 0) >= Math.max(1, header.k))
  const tallies = new Map(
    [...(header.pooled ? tallyTasks(results, header.pooled.tasks) : own)].filter(
      ([task]) => !own.has(task) || isMeasured(task),
    ),
  )
  const unmeasured = [...own.keys()].filter((task) => !isMeasured(task))
  const missing = (header.planned ?? []).filter((task) => !own.has(task))
  const blocked = blockers(results, facts, thresholds, { measured: tallies.size, unmeasured, missing })

  const measured = measure(tallies, header.k, thresholds)
  const { figures } = measured
  const [verdict, because, failed]: Decision =
    blocked.length > 0
      ? ["RERUN", blocked, []]
      : (header.mode === "add" ? decideAddition : decideRemoval)(facts, measured)
  const notes = [
    ...caveats(results),
    tracksLoading(results) &&
      facts.candidate_fired_runs === 0 &&
      `the candidate never fired in any rollout; ${whyNeverLoaded(header.candidate_kind, facts.candidate_visible_runs)}`,
    figures.never_passed.length > 0 &&
      `no rollout passed tasks ${figures.never_passed.join(", ")}: too hard, or their checks accept only one fix`,
    facts.oversubscribed_runs > 0 &&
      `${facts.oversubscribed_runs} rollouts ran with more work than CPUs; raise measurement.parallel.cpus_per_rollout`,
    header.pooled !== undefined &&
      `rates include the rollouts of earlier sweeps of this change: ${header.pooled.files.join(", ")}`,
  ].filter((note) => note !== false)

  return {
    verdict,
    verdict_because: because,
    scorable: blocked.length === 0,
    blocked_because: blocked as ReadonlyArray<string>,
    gates_failed: texts(failed),
    uninformative: header.mode === "add" && measured.uninformative,
    notes: notes as ReadonlyArray<string>,
    ...figures,
    collapsed: measured.collapsed,
    recheck_tasks:
      verdict === "RECHECK"
        ? [...tallies.keys()].filter(
            (task) => measured.collapsed.includes(task) || figures.protected_broken.includes(task),
          )
        : [],
    unmeasured,
    planned_missing: missing,
    thresholds,
    ...facts,
  }
}
export type SweepScore = ReturnType<typeof scoreSweep>
