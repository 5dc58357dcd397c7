import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

export interface Command {
  /** Run directly, without a shell. */
  readonly argv: ReadonlyArray<string>
  readonly cwd: string
  /** The whole environment: nothing is inherited. */
  readonly env: Readonly<Record<string, string | undefined>>
  readonly stdin?: string | Uint8Array | undefined
  /** Ten minutes when absent. */
  readonly timeoutMs?: number | undefined
  /** For each stream; 16 MiB when absent. Past it, the start and the end are kept. */
  readonly maxOutputBytes?: number | undefined
  /** Asks the command to stop, shortly before SIGKILL does. SIGTERM when absent. */
  readonly stopSignal?: "SIGTERM" | "SIGINT" | undefined
  /** How many generations, from the first process down, only watch over the real command, and are not asked. */
  readonly supervisors?: number | undefined
  /**
   * Given on descriptor 3, to a program that does nothing until it has read all of it. Its process may be started ahead
   * of time, and killed unused.
   */
  readonly briefing?: string | undefined
  /**
   * Holds a conversation: `stdin` is written first and the pipe stays open, and each line of stdout is answered.
   * No answer closes stdin and stops the process.
   */
  readonly reply?: ((line: string) => string | undefined) | undefined
}

export type Exit =
  | { readonly _tag: "Exited"; readonly code: number }
  | { readonly _tag: "Signalled"; readonly signal: string }
  | { readonly _tag: "TimedOut" }
  | { readonly _tag: "NotStarted"; readonly reason: string }

export interface Output {
  readonly exit: Exit
  readonly stdout: Buffer
  readonly stderr: Buffer
  readonly truncated: { readonly stdout: boolean; readonly stderr: boolean }
  readonly millis: number
}

export const succeeded = (output: Output): boolean => output.exit._tag === "Exited" && output.exit.code === 0

/** Child processes. However one ends, that is a result; its descendants end with it. */
export class Process extends Context.Tag("cortex/Process")<
  Process,
  {
    readonly run: (command: Command) => Effect.Effect<Output>
    /** The absolute path of a program on PATH, with links left as they are. */
    readonly which: (name: string) => Effect.Effect<string | undefined>
    /** Starts a command that outlives this process, with its output appended to `log`. Gives its process id. */
    readonly detach: (command: Command, log: string) => Effect.Effect<number>
  }
>() {}
