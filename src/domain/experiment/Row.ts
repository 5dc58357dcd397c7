import * as Schema from "effect/Schema"

export const Bit = Schema.Literal(0, 1)
export type Bit = typeof Bit.Type
export const bit = (condition: boolean): Bit => (condition ? 1 : 0)

/** A measurement that may be absent. Unknown is null, never zero. */
export const unknowable = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.NullOr(schema), { default: () => null })

/** What every kind of experiment records about a rollout. Each kind adds fields of its own. */
export const resultFields = {
  pass: Bit,
  /** Zero when the rollout says nothing about the agent. */
  valid: Bit,
  /** The cause of an invalid rollout, as a short key. */
  why: Schema.optionalWith(Schema.String, { default: () => "" }),
  /** The agent's time alone. */
  secs: unknowable(Schema.Number),
  tokens: unknowable(Schema.Number),
  cost_usd: unknowable(Schema.Number),
}
export const Result = Schema.Struct(resultFields)
export type Result = typeof Result.Type

/** A rollout's place in its experiment. `seq` counts launches from 0; `run` counts this task and arm from 1. */
export interface Slot {
  readonly seq: number
  readonly task: string
  readonly arm: string
  readonly run: number
}

/** Where the engine files a result. The short names stand for variant, task, run and worker. */
export const Placement = Schema.Struct({
  v: Schema.String,
  t: Schema.String,
  r: Schema.Number,
  seq: Schema.optional(Schema.Number),
  /** Counts from 1 for each `seq`. The last attempt stands for the rollout. */
  attempt: Schema.optional(Schema.Number),
  /** Set on an invalid attempt that the engine means to repeat. */
  retried: Schema.optional(Bit),
  w: Schema.optional(Schema.Number),
  wall_secs: unknowable(Schema.Number),
})
export type Placement = typeof Placement.Type

export type Row<R extends Result = Result> = Placement & R

/** What to do about an invalid attempt. */
export const Recourse = Schema.Union(
  Schema.TaggedStruct("Retry", {}),
  Schema.TaggedStruct("Pause", { cause: Schema.String, remedy: Schema.String }),
)
export type Recourse = typeof Recourse.Type

/**
 * Files kept beside a row, already bounded and masked. Reports know `transcript.jsonl`, `steps.json`,
 * `changes.diff` and `check.txt`.
 */
export const Evidence = Schema.Record({ key: Schema.String, value: Schema.String })
export type Evidence = typeof Evidence.Type

export interface Attempt<R extends Result> {
  readonly result: R
  readonly evidence: Evidence
  /** Absent when the result is valid, or when repeating it cannot help. */
  readonly recourse?: Recourse | undefined
}
