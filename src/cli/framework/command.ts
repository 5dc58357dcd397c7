import * as Command from "@effect/cli/Command"
import type * as Options from "@effect/cli/Options"
import type * as Args from "@effect/cli/Args"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Refusal } from "../../domain/Refusal.js"
import type { Machine } from "../../layers/MachineLive.js"

type Parameters = Readonly<Record<string, Options.Options<unknown> | Args.Args<unknown>>>

export interface Definition<P extends Parameters, A> {
  /** Boolean flags take no value. `--json` and `--help` are added to all. */
  readonly parameters: P
  readonly example: string
  /** One call of the library. A command that needs more than the machine provides those layers itself. */
  readonly run: (values: Command.Command.ParseConfig<P>) => Effect.Effect<A, Refusal | PlatformError, Machine>
  /** The result for people. Text is made safe for a terminal; bytes go out as they are. When absent, JSON is printed. */
  readonly render?: (result: A, values: Command.Command.ParseConfig<P>) => string | Uint8Array
  /** What `--json` prints, when that is not the result itself. */
  readonly json?: (result: A) => unknown
  readonly exitCode?: (result: A, values: Command.Command.ParseConfig<P>) => number
  /** The exit status of a mistyped command line, when not 1. */
  readonly usageExitCode?: number
  /** Starts a refusal's line, in place of "error". */
  readonly refusalLabel?: string
}

export interface Printable {
  readonly text: () => string | Uint8Array | undefined
  readonly json: () => unknown
  readonly exitCode: number
}

export interface CortexCommand extends Pick<
  Definition<Parameters, unknown>,
  "example" | "usageExitCode" | "refusalLabel"
> {
  readonly parameters: Parameters
  readonly alwaysJson: boolean
  /** Parses a command line, which starts with "cortex", into the effect that carries it out. */
  readonly descriptor: CommandDescriptor.Command<Effect.Effect<Printable, Refusal | PlatformError, Machine>>
}

export const command = <const P extends Parameters, A>(definition: Definition<P, A>): CortexCommand => ({
  ...definition,
  alwaysJson: definition.render === undefined,
  descriptor: CommandDescriptor.map(Command.make("cortex", definition.parameters).descriptor, (parsed) => {
    const values = parsed as Command.Command.ParseConfig<P>
    return Effect.map(
      Effect.suspend(() => definition.run(values)),
      (result) => ({
        text: () => definition.render?.(result, values),
        json: () => (definition.json ? definition.json(result) : result),
        exitCode: definition.exitCode?.(result, values) ?? 0,
      }),
    )
  }),
})
