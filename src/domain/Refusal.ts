import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"

/** The shape of every expected failure: what went wrong, and what to do about it. */
export interface Refusal {
  readonly _tag: string
  readonly message: string
  readonly remedy: string
  /** The process's exit status. One when absent. */
  readonly exitCode?: number
}

export const isRefusal = (value: unknown): value is Refusal =>
  Predicate.hasProperty(value, "_tag") && Predicate.hasProperty(value, "remedy")

/** A file that people edit cannot be used as it stands. */
export class InvalidFile extends Schema.TaggedError<InvalidFile>()("InvalidFile", {
  file: Schema.String,
  problems: Schema.Array(Schema.String),
}) {
  override get message() {
    return `${this.file}: ${this.problems.join("; ")}`
  }
  get remedy() {
    return `Correct ${this.file}, then run the command again.`
  }
}

/** The arguments of a command or program cannot be honoured. */
export class InvalidRequest extends Schema.TaggedError<InvalidRequest>()("InvalidRequest", {
  problem: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return this.problem
  }
}

export class LimitExceeded extends Schema.TaggedError<LimitExceeded>()("LimitExceeded", {
  subject: Schema.String,
  limit: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return `${this.subject} is over the limit of ${this.limit}.`
  }
}
