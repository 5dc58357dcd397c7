import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Array from "effect/Array"
import * as Effect from "effect/Effect"
import type { CortexCommand } from "../framework/command.js"
import { command } from "../framework/command.js"
import { toggle } from "../framework/flags.js"
import type { Listing } from "../framework/Listing.js"

type Loaded = Listing & Pick<CortexCommand, "parameters">
type Branch = Command.Command<string, never, never, unknown>

/** The catalogue as one `@effect/cli` tree, which running a command never needs. */
const treeOf = (words: ReadonlyArray<string>, all: ReadonlyArray<Loaded>): Branch => {
  const own = all.find(({ name }) => name === words.join(" "))
  const below = all
    .map(({ name }) => name.split(" "))
    .filter((name) => words.every((word, index) => name[index] === word))
  const children = Array.dedupe(below.flatMap((name) => name[words.length] ?? [])).map((word) =>
    treeOf([...words, word], all),
  )
  const self = Command.make(
    words.at(-1) ?? "cortex",
    own ? { ...own.parameters, json: toggle("json", "Print one JSON value") } : {},
  ).pipe(Command.withDescription(own?.summary ?? `The ${words.join(" ")} commands`))
  return (Array.isNonEmptyArray(children) ? Command.withSubcommands(self, children) : self) as unknown as Branch
}

const shells = { bash: Command.getBashCompletions, zsh: Command.getZshCompletions, fish: Command.getFishCompletions }

export const completionsOf = (catalogue: ReadonlyArray<Listing>) =>
  command({
    parameters: {
      shell: Args.choice(Object.entries(shells), { name: "shell" }).pipe(Args.withDescription("bash, zsh or fish")),
    },
    example: "source <(cortex completions bash)",
    run: ({ shell }) =>
      Effect.gen(function* () {
        const all = yield* Effect.forEach(catalogue, (listing) =>
          Effect.map(Effect.promise(listing.load), (loaded) => ({ ...listing, parameters: loaded.default.parameters })),
        )
        return { script: (yield* shell(treeOf([], all), "cortex")).join("\n") }
      }),
    render: ({ script }) => script,
  })
