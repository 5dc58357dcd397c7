import { basename } from "node:path"
import * as Schema from "effect/Schema"
import type { Account } from "../evolve/Results.js"
import { type Counts, rate, type TaskCounts } from "../stats/Counts.js"

/** Null for an arm in which the task never ran. */
export interface TaskRates {
  readonly task: string
  readonly base: number | null
  readonly cand: number | null
}

/** The part of a score that the loop acts on and writes down, whatever the experiment's design. */
export interface Ruling extends Account {
  readonly verdict: string
  readonly verdict_because: ReadonlyArray<string>
  readonly per_task: ReadonlyArray<TaskRates>
  readonly gain?: number
  readonly regression?: number
  readonly worst_drop?: number
  readonly net_runs?: number
  /** Of a sequential experiment: one for each candidate, or each item of a group prune. */
  readonly items?: ReadonlyArray<ItemRuling>
}

export interface ItemRuling {
  readonly name: string
  readonly verdict: string
  readonly because: ReadonlyArray<string>
  readonly summary?: { readonly tasks: ReadonlyArray<TaskCounts & { readonly id: string }> } | null
}

const rateOf = (counts: Counts) => (counts.runs === 0 ? null : rate(counts))

/** A sequential experiment runs many tasks in one arm only, and `per_task` leaves those out. */
export const taskRatesOf = ({ candidate, items = [], per_task }: Ruling): ReadonlyArray<TaskRates> =>
  (items.length === 1 ? items[0] : items.find(({ name }) => name === candidate))?.summary?.tasks.map((task) => ({
    task: task.id,
    base: rateOf(task.base),
    cand: rateOf(task.candidate),
  })) ?? per_task

/** The verdict on each live item that an experiment went without. The accepted ones were measured as one set. */
export const removalsOf = ({
  items = [],
  kind,
  replaced,
  verdict,
  verdict_because,
}: Ruling): ReadonlyArray<ItemRuling> =>
  kind === "prune" ? items : replaced.map((name) => ({ name, verdict, because: verdict_because }))

/** Whether a removal's verdict is final. */
export const settles = (verdict: string): boolean => ["ACCEPT", "REJECT", "UNMEASURED"].includes(verdict)

/** As the loop's committed files name it, the same in every clone. */
export const resultsPath = ({ file }: { readonly file: string }): string => `.evolve/runs/${basename(file)}`

export const reasonOf = (ruling: Ruling | ItemRuling): string => {
  const because = "because" in ruling ? ruling.because : ruling.verdict_because
  return because.length === 0
    ? ruling.verdict
    : `${ruling.verdict} (${because.map((it) => it.replace(/\.$/, "")).join("; ")})`
}

/** A command was asked to act on a verdict that was not given, or no longer holds. */
export class VerdictMismatch extends Schema.TaggedError<VerdictMismatch>()("VerdictMismatch", {
  problem: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return this.problem
  }
}

/** A command does not fit where the cycle or the prune pass stands. */
export class WrongState extends Schema.TaggedError<WrongState>()("WrongState", {
  problem: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return this.problem
  }
}

/** Names one candidate's one measurement, which makes at most one cycle. */
export const cycleKey = (ruling: Ruling): string => `${ruling.candidate} in ${resultsPath(ruling)}`
