import { basename } from "node:path"
import { knownTotal } from "../experiment/Log.js"
import type { Header } from "./Header.js"
import { rounded } from "./Results.js"
import type { SweepScore } from "./scoreSweep.js"

/** Whether two sweeps tested the same addition on the same harness. */
export const sameAddition = (left: Header, right: Header): boolean =>
  left.mode === "add" &&
  right.mode === "add" &&
  left.candidate === right.candidate &&
  left.harness_base === right.harness_base &&
  left.harness_cand === right.harness_cand

const missingFrom = (recheck: SweepScore, confirm: SweepScore) =>
  confirm.recheck_tasks.filter((task) => !recheck.per_task.some((row) => row.task === task))

const usable = (recheck: SweepScore, confirm: SweepScore) =>
  recheck.scorable && missingFrom(recheck, confirm).length === 0

const unscorable = (because: ReadonlyArray<string>) =>
  ({ verdict: "RERUN", verdict_because: because, scorable: false, blocked_because: because, gates_failed: [] }) as const

export interface RecheckScore extends SweepScore {
  readonly confirm_file?: string | null
  readonly recheck?: {
    readonly tasks: ReadonlyArray<string>
    readonly per_task: SweepScore["per_task"]
    readonly replicated: ReadonlyArray<string>
    readonly missing: ReadonlyArray<string>
    readonly scorable: boolean
    readonly blocked_because: ReadonlyArray<string>
  }
}

/**
 * Settles a confirm that failed on single tasks only. A task kills when it fails the same gate again on fresh runs.
 * The first scorable recheck decides, so that repeating it cannot change the answer.
 */
export const scoreRecheck = (
  latest: SweepScore,
  confirm: SweepScore | undefined,
  earlier: ReadonlyArray<SweepScore>,
): RecheckScore => {
  if (confirm === undefined) {
    return {
      ...latest,
      ...unscorable(["no confirm sweep of this candidate and harness precedes the recheck"]),
      recheck_tasks: [],
      confirm_file: null,
    }
  }
  const recheck = earlier.find((score) => usable(score, confirm)) ?? latest
  const missing = missingFrom(recheck, confirm)
  const replicated = confirm.recheck_tasks.filter((task) =>
    (["collapsed", "protected_broken"] as const).some(
      (gate) => confirm[gate].includes(task) && recheck[gate].includes(task),
    ),
  )
  const summed = (field: "tokens_total" | "cost_usd_total" | "wall_secs_total") => {
    const total = knownTotal([confirm[field], latest[field]])
    return total === null ? null : rounded(total, 2)
  }
  const paired: RecheckScore = {
    ...confirm,
    phase: "recheck",
    file: latest.file,
    finished: latest.finished,
    truncated: latest.truncated,
    running: latest.running,
    rollouts: confirm.rollouts + latest.rollouts,
    invalid: confirm.invalid + latest.invalid,
    tokens_total: summed("tokens_total"),
    cost_usd_total: summed("cost_usd_total"),
    wall_secs_total: summed("wall_secs_total"),
    notes:
      recheck === latest
        ? confirm.notes
        : [...confirm.notes, `only the first scorable recheck counts: ${basename(recheck.file)}`],
    confirm_file: confirm.file,
    recheck: {
      tasks: confirm.recheck_tasks,
      per_task: recheck.per_task,
      replicated,
      missing,
      scorable: recheck.scorable,
      blocked_because: recheck.blocked_because,
    },
  }
  if (confirm.verdict !== "RECHECK") return paired
  if (!usable(recheck, confirm)) {
    return {
      ...paired,
      ...unscorable([...recheck.blocked_because, ...missing.map((task) => `the recheck did not measure task ${task}`)]),
    }
  }
  return replicated.length > 0
    ? {
        ...paired,
        verdict: "KILL",
        verdict_because: [`the regression came back on fresh runs of tasks ${replicated.join(", ")}`],
      }
    : {
        ...paired,
        verdict: "KEEP",
        gates_failed: [],
        verdict_because: [`the drop on tasks ${confirm.recheck_tasks.join(", ")} did not come back on fresh runs`],
      }
}
