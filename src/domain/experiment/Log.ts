import * as Either from "effect/Either"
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

const decodePlacement = Schema.decodeUnknownEither(Placement)
const decodeEnd = Schema.decodeUnknownEither(End)
const isCaps = Schema.is(Caps)

export const parseLog = <R extends Result, I>(text: string, result: Schema.Schema<R, I>): Log<R> => {
  const decodeResult = Schema.decodeUnknownEither(result)
  const rows: Array<Row<R>> = []
  const damaged: Array<number> = []
  let header: Log["header"]
  let end: End | undefined
  let caps: Caps | undefined
  text.split("\n").forEach((line, index) => {
    if (line.trim() === "") return
    const record = parseRecord(line)
    if (record === undefined) return void damaged.push(index + 1)
    if (record.v !== undefined && record.v !== null) {
      // Spreading two objects of this size takes over ten times as long, which shows in a year of rows.
      const row = Either.zipWith(decodePlacement(record), decodeResult(record), (place, outcome) =>
        Object.assign({}, place, outcome),
      )
      if (Either.isLeft(row)) return void damaged.push(index + 1)
      rows.push(row.right)
      end = undefined
      return
    }
    if (record.event === "start") header ??= record
    if (isCaps(record.caps)) caps = record.caps
    end = Either.getOrUndefined(decodeEnd(record))
  })
  return { header, rows, end, caps, damaged }
}

/** The last attempt at each rollout, by launch number. */
export const latestAttempts = <R extends Pick<Placement, "seq">>(rows: ReadonlyArray<R>): Map<number, R> =>
  new Map(rows.map((row, index) => [row.seq ?? index, row]))

/** One row for each rollout that has ended for good, in launch order. */
export const settledRows = <R extends Pick<Placement, "seq" | "retried">>(rows: ReadonlyArray<R>): ReadonlyArray<R> =>
  [...latestAttempts(rows)]
    .toSorted(([left], [right]) => left - right)
    .flatMap(([, row]) => (row.retried === 1 ? [] : [row]))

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
