import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { InvalidFile } from "../Refusal.js"
import { AbsolutePath, Argv, atMostBytes, Id, isCleanAbsolute, listOf, NotBlank, oneOf } from "./fields.js"
import { SchemaVersion } from "./Manifest.js"
import { decodeTypedYaml } from "./typedYaml.js"

export const ToolVersion = NotBlank.pipe(atMostBytes(256))

/** What the built-in launcher gives the agent in one arm. */
const Condition = Schema.Struct({
  harness: Schema.optional(NotBlank).annotations({
    description: "A folder, from this file's, whose files are laid over the fixture",
  }),
  tools: Schema.optionalWith(
    listOf(Schema.Struct({ name: Id, path: AbsolutePath, version: ToolVersion }), 0, 32, ({ name }) => name),
    { default: () => [] },
  ).annotations({ description: "Programs put on the agent's PATH" }),
})
export type Condition = typeof Condition.Type

/** The shape of the operator's YAML file: `argv`, or from schema 2 `agent` and `arms`. */
export const LauncherFile = Schema.Struct({
  schema_version: SchemaVersion,
  argv: Schema.optional(Argv),
  agent: Schema.optional(oneOf("claude", "codex")),
  arms: Schema.optional(Schema.Record({ key: Schema.String, value: Condition })),
}).annotations({ title: "Trajectory launcher" })

export type LauncherConfig = { readonly schemaVersion: number } & (
  | { readonly argv: ReadonlyArray<string> }
  | { readonly agent: "claude" | "codex"; readonly arms: Readonly<Record<string, Condition>> }
)

export const parseLauncherConfig = (file: string, text: string): Either.Either<LauncherConfig, InvalidFile> =>
  Either.flatMap(decodeTypedYaml(LauncherFile, file, text), ({ schema_version: schemaVersion, argv, agent, arms }) => {
    const refuse = (problem: string) => Either.left(new InvalidFile({ file, problems: [problem] }))
    if (agent === undefined && arms === undefined) {
      if (argv === undefined) return refuse("argv: is missing")
      return isCleanAbsolute(argv[0] ?? "")
        ? Either.right<LauncherConfig>({ schemaVersion, argv })
        : refuse("argv.0: must be an absolute path without an empty, . or .. part")
    }
    if (schemaVersion === 1) return refuse("schema_version: must be 2 for agent and arms")
    if (argv !== undefined) return refuse("argv: cannot stand beside agent and arms")
    if (agent === undefined || arms === undefined) return refuse(`${agent ? "arms" : "agent"}: is missing`)
    return Either.right<LauncherConfig>({ schemaVersion, agent, arms })
  })
