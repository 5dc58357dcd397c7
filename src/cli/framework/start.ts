import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { MachineLive } from "../../layers/MachineLive.js"
import { Progress } from "../../services/ports/Progress.js"
import type { CortexCommand } from "./command.js"
import { refusalOf } from "./failure.js"
import { helpText } from "./help.js"
import type { Listing } from "./Listing.js"
import { parseCommandLine, UsageError } from "./parseCommandLine.js"
import { stderrProgress } from "./progress.js"
import { didYouMean } from "./suggest.js"
import { inert } from "./text.js"

const printJson = (value: unknown) => console.log(JSON.stringify(value ?? null, null, 2))

const carryOut = (listing: Listing, command: CortexCommand, args: ReadonlyArray<string>) =>
  parseCommandLine(listing, command, args).pipe(
    Effect.flatten,
    Effect.provideServiceEffect(Progress, stderrProgress),
    Effect.scoped,
    Effect.provide(MachineLive),
    Effect.withTracerEnabled(false),
  )

const unknownCommand = (args: ReadonlyArray<string>, names: ReadonlyArray<string>) => {
  const [first = "", second] = args.filter((arg) => arg !== "--json")
  const members = names.flatMap((name) => (name.startsWith(`${first} `) ? [name.slice(first.length + 1)] : []))
  const firstWords = names.map((name) => name.replace(/ .*/, ""))
  if (members.length === 0) {
    const problem =
      first === "" ? "No command is given." : `Unknown command '${first}'.${didYouMean(first, firstWords)}`
    return new UsageError({ command: "", problem, exitCode: 2 })
  }
  const unknown = second === undefined || second.startsWith("-") ? "" : `Unknown command '${first} ${second}'. `
  const problem = `${unknown}After '${first}' comes one of: ${members.join(", ")}.`
  return new UsageError({ command: first, problem, exitCode: 2 })
}

/** Runs one command line and gives its exit status. The only place that runs effects or hears signals. */
const start = async (
  listing: Listing | undefined,
  args: ReadonlyArray<string>,
  names: ReadonlyArray<string>,
): Promise<number> => {
  const command = (await listing?.load())?.default
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args
  if (listing && command && (flags.includes("--help") || flags.includes("-h"))) {
    console.log(helpText(listing, command))
    return 0
  }

  const interruption = new AbortController()
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort())
  const exit = await Effect.runPromiseExit(
    listing && command
      ? carryOut(listing, command, args.slice(listing.name.split(" ").length))
      : Effect.fail(unknownCommand(args, names)),
    { signal: interruption.signal },
  )

  const json = flags.includes("--json") || command?.alwaysJson === true
  if (Exit.isSuccess(exit)) {
    const text = json ? undefined : exit.value.text()
    if (text === undefined) printJson(exit.value.json())
    else if (typeof text !== "string") process.stdout.write(text)
    else if (text !== "") console.log(inert(text))
    return exit.value.exitCode
  }
  const { _tag, message, remedy, exitCode = 1 } = refusalOf(exit.cause)
  if (json) printJson({ error: { _tag, message, remedy } })
  console.error(inert(`${(exitCode !== 130 && command?.refusalLabel) || "error"}: ${message}\n${remedy}`))
  return exitCode
}

/** `names` are those of every command, also the ones in other bundles. */
export type Program = (
  name: string | undefined,
  args: ReadonlyArray<string>,
  names: ReadonlyArray<string>,
) => Promise<number>

/** What a bundle of these commands gives to `main.ts`, which has already found the command's name. */
export const programOf =
  (listings: ReadonlyArray<Listing>): Program =>
  (name, args, names) =>
    start(
      listings.find((listing) => listing.name === name),
      args,
      names,
    )
