import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"

export class Busy extends Schema.TaggedError<Busy>()("Busy", { activity: Schema.String }) {
  override get message() {
    return `Lock held: ${this.activity} is already running in this repository.`
  }
  get remedy() {
    return "Wait for it to end, or stop it, then run this again."
  }
}

export interface LockOptions {
  /** Names the likely holder in the refusal: "a sweep". */
  readonly activity: string
  /** How long to wait for it. A moment when absent; Infinity waits for ever. */
  readonly waitMs?: number
  /** Shared holders exclude only an exclusive one. */
  readonly shared?: boolean
}

/** Writes that survive a crash, and locks that do not. Each creates the folders that it needs. */
export class Store extends Context.Tag("cortex/Store")<
  Store,
  {
    /** Replaces a file whole or not at all. */
    readonly write: (path: string, content: string | Uint8Array, mode?: number) => Effect.Effect<void, PlatformError>
    /** Opens an owner-only log. Each line is on disk when its effect ends, unless `durable` is false. */
    readonly appender: (
      path: string,
    ) => Effect.Effect<
      (line: string, durable?: boolean) => Effect.Effect<void, PlatformError>,
      PlatformError,
      Scope.Scope
    >
    /** Held until the scope closes or the process dies. */
    readonly lock: (path: string, options: LockOptions) => Effect.Effect<void, Busy | PlatformError, Scope.Scope>
    readonly isLocked: (path: string) => Effect.Effect<boolean, PlatformError>
  }
>() {}
