// An arm can make its own files unreadable or make them vanish, and answers for it. These faults are never its doing.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Output } from "../ports/Process.js"

/** Node names a fault by its code, and bubblewrap by the system's words for it. */
const FAULTS = {
  ENOSPC: "no space left on device",
  EDQUOT: "disk quota exceeded",
  EIO: "input/output error",
  EROFS: "read-only file system",
  EMFILE: "too many open files",
  ENFILE: "too many open files in system",
  ENOMEM: "cannot allocate memory",
  EAGAIN: "resource temporarily unavailable",
}
const ENDS_IN_FAULT = new RegExp(`\\b(${Object.entries(FAULTS).flat().join("|")})\\)?$`, "i")

export class CannotStartPrograms extends Schema.TaggedError<CannotStartPrograms>()("CannotStartPrograms", {
  reason: Schema.String,
}) {
  override get message() {
    return `The machine could not start a program: ${this.reason}.`
  }
  get remedy() {
    return "Free some memory or processes, then run the command again."
  }
}

export const isMachineFault = (error: { readonly _tag: string; readonly cause?: unknown }): boolean =>
  ["GitFailed", "WorkspaceFailed", "CannotStartPrograms"].includes(error._tag) ||
  (Predicate.hasProperty(error.cause, "code") && String(error.cause.code) in FAULTS)

/** Turns every failure that an arm could have caused into a value. */
export const unlessMachineFault =
  <B>(fallback: B) =>
  <A, E extends { readonly _tag: string }, R>(step: Effect.Effect<A, E, R>) =>
    Effect.catchAll(step, (error) => (isMachineFault(error) ? Effect.fail(error) : Effect.succeed(fallback)))

export const failIfExhausted = ({ exit }: Output) =>
  exit._tag === "NotStarted" && ENDS_IN_FAULT.test(exit.reason)
    ? new CannotStartPrograms({ reason: exit.reason })
    : Effect.void
