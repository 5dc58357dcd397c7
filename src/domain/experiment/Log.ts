import { flow } from "effect/Function"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parseRecord } from "../files/jsonLines.js"
import type { Policy } from "./Policy.js"
import { Placement, type Result, type Row } from "./Row.js"

/** Written as `format` in the start record. Files of the original Cortex have none. */
export const LOG_FORMAT = 1

/** An experiment's result in words, for readers that do not know its kind. */
export const Summary = Schema.Struct({ verdict: Schema.String, because: Schema.Array(Schema.String) })
export type Summary = typeof Summary.Type

export const Caps = Schema.Struct({ rollouts: Schema.Number, usd: Schema.NullOr(Schema.Number) })
export type Caps = typeof Caps.Type

/** Why the engine stopped: a verdict, a policy with nothing left to ask, a cap, or too many invalid rollouts. */
export const Stop = Schema.Literal("decided", "exhausted", "budget", "unreliable")
export type Stop = typeof Stop.Type

export const End = Schema.Struct({
  event: Schema.Literal("done", "incomplete", "truncated"),
  t: Schema.optional(Schema.String),
  epoch: Schema.optional(Schema.Number),
  jobs: Schema.optional(Schema.Number),
  stop: Schema.optional(Stop),
  /** Rollouts that were still running when the verdict came, and whose cost is unknown. */
  cancelled: Schema.optional(Schema.Number),
  summary: Schema.optional(Summary),
})
export type End = typeof End.Type

export const endEvents: Record<Stop, End["event"]> = {
  decided: "done",
  exhausted: "done",
  budget: "truncated",
  unreliable: "incomplete",
}

export interface Log<R extends Result = Result> {
  /** The start record, whose fields depend on the kind of experiment. Absent in an empty file. */
  readonly header: Readonly<Record<string, unknown>> | undefined
  /** Every attempt, in the order in which they ended. */
  readonly rows: ReadonlyArray<Row<R>>
  /** Absent while the experiment runs, and after it was killed or paused. */
  readonly end: End | undefined
  readonly caps: Caps | undefined
  /** Numbers of the lines that could not be read. */
  readonly damaged: ReadonlyArray<number>
}

const decoderOf = <A, I>(schema: Schema.Schema<A, I>) => flow(Schema.decodeUnknownOption(schema), Option.getOrUndefined)
const decodePlacement = decoderOf(Placement)
export const decodeEnd = decoderOf(End)
const decodeCaps = decoderOf(Caps)

/** A log's lines as JSON, before any schema: null for a blank one, and nothing for one that holds no object. */
export type LogLines = ReadonlyArray<Record<string, unknown> | null | undefined>

export const parseLines = (text: string): LogLines =>
  text.split("\n").map((line) => (line.trim() === "" ? null : parseRecord(line)))

export const headerOf = (lines: LogLines): Log["header"] =>
  lines.find((record) => record?.event === "start") ?? undefined

export const decodeLog = <R extends Result, I>(lines: LogLines, result: Schema.Schema<R, I>): Log<R> => {
  const decodeResult = decoderOf(result)
  const rows: Array<Row<R>> = []
  const damaged: Array<number> = []
  let end: End | undefined
  let caps: Caps | undefined
  lines.forEach((record, index) => {
    if (record === null) return
    if (record === undefined) return void damaged.push(index + 1)
    if (record.v !== undefined && record.v !== null) {
      const place = decodePlacement(record)
      const outcome = place && decodeResult(record)
      if (place === undefined || outcome === undefined) return void damaged.push(index + 1)
      // Spreading two objects of this size takes over ten times as long, which shows in a year of rows.
      rows.push(Object.assign(place, outcome))
      end = undefined
      return
    }
    caps = decodeCaps(record.caps) ?? caps
    end = decodeEnd(record)
  })
  return { header: headerOf(lines), rows, end, caps, damaged }
}

export const parseLog = <R extends Result, I>(text: string, result: Schema.Schema<R, I>): Log<R> =>
  decodeLog(parseLines(text), result)

/** The last attempt at each rollout, by launch number. */
export const latestAttempts = <R extends Pick<Placement, "seq">>(rows: ReadonlyArray<R>): Map<number, R> => {
  const latest = new Map<number, R>()
  rows.forEach((row, index) => latest.set(row.seq ?? index, row))
  return latest
}

/** The last attempt at each rollout, in launch order. */
export const inLaunchOrder = <R extends Pick<Placement, "seq">>(rows: ReadonlyArray<R>): ReadonlyArray<R> => {
  const latest = latestAttempts(rows)
  return [...latest.keys()].sort((left, right) => left - right).map((seq) => latest.get(seq) as R)
}

/** One row for each rollout that has ended for good, in launch order. */
export const settledRows = <R extends Pick<Placement, "seq" | "retried">>(rows: ReadonlyArray<R>): ReadonlyArray<R> =>
  inLaunchOrder(rows).filter((row) => row.retried !== 1)

/** Folds the rows in launch order, up to the verdict or the first rollout that has not ended. */
export const replay = <State, R extends Placement, Verdict>(
  policy: Policy<State, R, Verdict>,
  rows: ReadonlyArray<R>,
  onStep?: (state: State, row: R) => void,
): { readonly state: State; readonly verdict: Verdict | undefined; readonly observed: number } => {
  const latest = latestAttempts(rows)
  let state = policy.initial
  for (let observed = 0; ; observed++) {
    const verdict = policy.verdict(state)
    const row = latest.get(observed)
    if (verdict !== undefined || row === undefined || row.retried === 1) return { state, verdict, observed }
    state = policy.observe(state, row)
    onStep?.(state, row)
  }
}

/** The sum of the known values, or null when none is known. */
export const knownTotal = (values: ReadonlyArray<number | null>): number | null =>
  values.reduce((sum, value) => (value === null ? sum : (sum ?? 0) + value), null)

/** The folder of a row's evidence files, beside its log. */
export const evidenceFolder = (log: string, row: Pick<Placement, "seq" | "attempt">): string =>
  `${log.replace(/\.jsonl$/, "")}/${row.seq}.${row.attempt}`
