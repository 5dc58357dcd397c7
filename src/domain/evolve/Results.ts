import type { RolloutResult } from "../experiment/Job.js"
import { knownTotal, type Log, settledRows } from "../experiment/Log.js"
import type { Row } from "../experiment/Row.js"
import type { Header } from "./Header.js"

export type RolloutRow = Row<RolloutResult>

/** One file of `.evolve/runs`, read whole. */
export interface Results extends Omit<Log<RolloutResult>, "header"> {
  readonly file: string
  readonly header: Header
  readonly running: boolean
}

export const rounded = (value: number, decimals: number): number => Number(value.toFixed(decimals)) + 0

const total = (values: ReadonlyArray<number | null>, decimals: number) => {
  const sum = knownTotal(values)
  return sum === null ? null : rounded(sum, decimals)
}

export const distinct = (values: ReadonlyArray<string | null>): ReadonlyArray<string> =>
  [...new Set(values.filter((value) => value !== null))].toSorted()

/** Whether the experiment's agent can say what loaded. */
export const tracksLoading = ({ header, rows }: Results): boolean =>
  header.agent?.reportsLoading !== false && rows.some((row) => row.skills !== undefined)

const lists = (names: ReadonlyArray<string> | null | undefined, wanted: ReadonlyArray<string>) =>
  wanted.some((name) => names?.includes(name))
export const fired = (row: RolloutRow, items: ReadonlyArray<string>): boolean => lists(row.skills, items)
export const visible = (row: RolloutRow, items: ReadonlyArray<string>): boolean => lists(row.visible, items)

/** The fields of a score that hold for every design: what ran, what it cost, and what it measured. */
export const account = (results: Results, candidateArm = "cand") => {
  const { end, file, header, rows: attempts, running } = results
  const rows = settledRows(attempts)
  const valid = rows.filter((row) => row.valid === 1)
  const invalidReasons: Record<string, number> = {}
  for (const { valid, why } of rows)
    if (valid === 0) invalidReasons[why || "unknown"] = (invalidReasons[why || "unknown"] ?? 0) + 1
  const loads = rows.flatMap((row) => row.load ?? [])
  const tracked = tracksLoading(results)
  const runsWhere = (arm: string, items: ReadonlyArray<string>, test: typeof fired) =>
    tracked && items.length > 0 ? valid.filter((row) => row.v === arm && test(row, items)).length : null
  const candidate = header.candidate === "" ? [] : [header.candidate]
  const [started, ended] = [header, end].map((event) => event?.epoch ?? Date.parse(event?.t ?? "") / 1000)
  const elapsed = (ended ?? NaN) - (started ?? NaN)
  return {
    file,
    kind: header.kind,
    title: header.title,
    phase: header.phase,
    mode: header.mode,
    k: header.k,
    model: header.model,
    candidate: candidate[0] ?? null,
    candidate_kind: header.candidate_kind,
    candidate_tier: header.candidate_tier,
    replaced: header.replaced,
    harness_base: header.harness_base,
    harness_cand: header.harness_cand,
    tasks_hash: header.tasks_hash,
    isolation: header.isolation ?? null,
    cli_versions: distinct(valid.map((row) => row.cli_version)),
    running,
    finished: end?.event === "done" || end?.event === "incomplete",
    truncated: end?.event === "truncated",
    incomplete: end?.event === "incomplete",
    rollouts: rows.length,
    jobs: header.jobs ?? null,
    caps: results.caps ?? null,
    cancelled: end?.cancelled ?? 0,
    retried: attempts.length - rows.length,
    invalid: rows.length - valid.length,
    invalid_rate: rows.length === 0 ? 0 : rounded(1 - valid.length / rows.length, 3),
    invalid_reasons: invalidReasons,
    firing_unknown_runs: tracked ? valid.filter((row) => row.skills === null).length : 0,
    candidate_fired_runs: runsWhere(candidateArm, candidate, fired),
    candidate_visible_runs: runsWhere(candidateArm, candidate, visible),
    replaced_fired_runs: runsWhere("base", header.replaced, fired),
    replaced_visible_runs: runsWhere("base", header.replaced, visible),
    tokens_total: total(
      attempts.map((row) => row.tokens),
      0,
    ),
    cost_usd_total: total(
      attempts.map((row) => row.cost_usd),
      2,
    ),
    wall_secs_total: total(
      attempts.map((row) => row.wall_secs),
      1,
    ),
    workers: header.workers,
    elapsed_secs: Number.isNaN(elapsed) ? null : elapsed,
    oversubscribed_runs: loads.filter((load) => load > (header.parallel?.cpus ?? Infinity)).length,
    peak_load: loads.length === 0 ? null : loads.reduce((peak, load) => Math.max(peak, load)),
  }
}
export type Account = ReturnType<typeof account>

/** Caveats that any verdict on these results carries. */
export const caveats = (results: Results): ReadonlyArray<string> => {
  const { damaged, header, rows } = results
  const models = distinct(rows.map((row) => (row.valid === 1 ? row.model : null)))
  return [
    header.agent?.reportsLoading === false &&
      `the ${header.agent.name} agent cannot report what loaded, so the verdict rests on pass rates alone`,
    header.isolation === "portable" &&
      "rollouts ran without bubblewrap: reads of hidden material were watched for, not prevented",
    header.kind !== "compare" &&
      models.length > 1 &&
      `rollouts ran on several models (${models.join(", ")}); pin baseline.model`,
    ...Object.entries(header.left_out).map(([id, reason]) => `task ${id} was left out: ${reason}`),
    header.earlier_attempts !== undefined &&
      `the candidate was also measured in ${header.earlier_attempts.join(", ")}; each attempt has its own chance of a false KEEP`,
    damaged.length > 0 && `unreadable lines of the results file were skipped: ${damaged.slice(0, 10).join(", ")}`,
  ].filter((note) => note !== false)
}

/** Which half of loading failed, for a candidate that never fired. */
export const whyNeverLoaded = (kind: string, visibleRuns: number | null): string => {
  if (kind === "rule") return "no rollout read a matching file: widen its paths, or add a task in that area"
  return visibleRuns
    ? "it was visible but never invoked: make its description name the moment"
    : "it never became visible: check its paths"
}
