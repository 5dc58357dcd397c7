import { parseArgs } from "node:util"
import * as CliConfig from "@effect/cli/CliConfig"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import * as Path from "@effect/platform/Path"
import { Terminal } from "@effect/platform/Terminal"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { CortexCommand } from "./command.js"
import type { Listing } from "./Listing.js"
import { paragraphs, parametersOf } from "./parameters.js"
import { didYouMean } from "./suggest.js"

export class UsageError extends Schema.TaggedError<UsageError>()("UsageError", {
  command: Schema.String,
  problem: Schema.String,
  exitCode: Schema.Number,
}) {
  override get message() {
    return this.problem
  }
  get remedy() {
    return `See \`${["cortex", this.command, "--help"].filter(Boolean).join(" ")}\`.`
  }
}

/** The parser asks for a terminal only to show prompts, and no command has any. */
const parserServices = Layer.mergeAll(Path.layer, Layer.mock(Terminal, {}))

/**
 * Turns the arguments after a command's name into the effect that carries it out.
 * Node's strict parser goes first, because `@effect/cli` takes a mistyped flag for a positional argument.
 */
export const parseCommandLine = Effect.fnUntraced(function* (
  listing: Listing,
  command: CortexCommand,
  args: ReadonlyArray<string>,
) {
  const refuse = (problem: string) =>
    new UsageError({ command: listing.name, problem, exitCode: command.usageExitCode ?? 1 })
  const flags = parametersOf(command).filter(({ positional }) => !positional)
  const options = Object.fromEntries(
    [...flags, { name: "--json", value: undefined }].map(({ name, value }) => [
      name.replace(/^-+/, ""),
      { type: value === undefined ? "boolean" : "string" } as const,
    ]),
  )
  const { tokens, positionals } = yield* Effect.try({
    try: () => parseArgs({ args: [...args], options, allowPositionals: true, tokens: true }),
    catch: (error) => {
      const { message } = error as Error
      const unknown = /^Unknown option '(.*?)'/.exec(message)?.[1]
      const known = Object.keys(options).map((name) => `--${name}`)
      return refuse(unknown === undefined ? message : `Unknown option '${unknown}'.${didYouMean(unknown, known)}`)
    },
  })

  // In `--tasks 01 02`, the 02 would be taken for an argument.
  const takesArguments = parametersOf(command).some(({ positional }) => positional)
  for (const [index, token] of tokens.entries()) {
    const next = tokens[index + 1]
    if (token.kind !== "option" || next?.kind !== "positional" || (takesArguments && !/^\d+$/.test(next.value)))
      continue
    if (flags.some(({ name, value }) => name === token.rawName && value === "list"))
      return yield* refuse(`Put the list in quotes: ${token.rawName} "${token.value} ${next.value}".`)
  }

  const given = tokens.flatMap((token) => (token.kind === "option" && token.name !== "json" ? [token] : []))
  const words: Array<string> = []
  for (const flag of flags) {
    const uses = given.filter(({ name }) => name === flag.name.replace(/^-+/, ""))
    if (uses.length > 1 && !flag.repeated) return yield* refuse(`Option '${flag.name}' is given more than once.`)
    if (uses.length === 0 && !flag.optional) return yield* refuse(`Option '${flag.name}' is required.`)
    words.push(...uses.flatMap(({ value }) => [flag.name, value ?? "true"]))
  }

  const directive = yield* CommandDescriptor.parse(
    command.descriptor,
    ["cortex", ...words, "--", ...positionals],
    CliConfig.make({ isCaseSensitive: true }),
  ).pipe(
    Effect.mapError((error) => refuse(paragraphs(error.error).join(" "))),
    Effect.provide(parserServices),
  )
  if (directive._tag === "BuiltIn") return yield* refuse("An option's value cannot be a built-in flag.")
  if (directive.leftover.length > 0) return yield* refuse(`Unexpected argument '${directive.leftover[0]}'.`)
  return directive.value
})
