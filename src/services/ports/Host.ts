import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

/** Facts about the machine and the process that Cortex runs in. */
export class Host extends Context.Tag("cortex/Host")<
  Host,
  {
    readonly env: Readonly<Record<string, string | undefined>>
    readonly cwd: string
    readonly home: string
    readonly temp: string
    readonly name: string
    readonly platform: string
    readonly arch: string
    readonly cpus: number
    readonly availableMemoryMb: Effect.Effect<number>
    /** Processes that are runnable at this moment; null where the system does not say. */
    readonly runnable: Effect.Effect<number | null>
    /** The Node executable. */
    readonly node: string
    /** The installed package, which holds `assets/`. */
    readonly packageRoot: string
    readonly version: string
    /** The argv that starts Cortex's own command line. */
    readonly cortex: ReadonlyArray<string>
  }
>() {}
