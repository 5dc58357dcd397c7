import * as Schema from "effect/Schema"
import { Argv, atMostBytes, Digest, Duration, Id, listOf, NotBlank, oneOf, RelativePath, whole } from "./fields.js"
import { isGlob } from "./glob.js"

export const SchemaVersion = Schema.Literal(1, 2).annotations({
  message: () => ({ message: "must be 1 or 2; a later version needs a newer Cortex", override: true }),
})

const trimmed = (most: number) =>
  NotBlank.pipe(
    atMostBytes(most),
    Schema.filter((text) => text === text.trim() || "must not start or end with white space", { jsonSchema: {} }),
  )

const zeroWhenAbsent = (schema: Schema.Schema<number>) => Schema.optionalWith(schema, { default: () => 0 })

const Temperature = Schema.Number.pipe(
  Schema.filter((value) => (value >= 0 && value <= 2) || "must be from 0 to 2", {
    jsonSchema: { minimum: 0, maximum: 2 },
  }),
)

const isInt64 = (digits: string) => /^[+-]?\d+$/.test(digits) && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits)

/** Digits stand for a seed that a number cannot hold exactly. */
const Seed = Schema.Union(Schema.Number, Schema.String).pipe(
  Schema.filter((seed) => isInt64(String(seed)) || "must be a whole number that fits in 64 bits", { jsonSchema: {} }),
)

const Glob = RelativePath.pipe(
  Schema.filter((glob) => isGlob(glob) || "has an unclosed [, an empty range or a trailing backslash", {
    jsonSchema: {},
  }),
)

const ExactPath = RelativePath.pipe(
  Schema.filter((path) => !/[*?[\\]/.test(path) || "must name one file, without * ? [ or \\", { jsonSchema: {} }),
)

const NamedArm = Schema.Struct({
  name: Id,
  tools: Schema.optionalWith(listOf(Id, 0, 32, String), { default: () => [] }).annotations({
    description: "Tools that this arm must report, and that arms which do not list them must not",
  }),
})

const claims = { claim_ids: listOf(Schema.String, 1, Infinity), timeout: Duration }

/** The shape of a scenario's YAML file. `parseManifest` adds the rules that span fields. */
export const Manifest = Schema.Struct({
  schema_version: SchemaVersion,
  id: Id,
  repository: Schema.Struct({
    fixture: RelativePath.annotations({ description: "The starting tree, from the manifest's folder" }),
    digest: Digest.annotations({ description: "What `cortex trajectory digest` prints for the fixture" }),
  }),
  goal: NotBlank.pipe(atMostBytes(16_384)),
  acceptance: listOf(Schema.Struct({ id: trimmed(128), statement: trimmed(4096) }), 1, 64, ({ id }) => id),
  surfaces: listOf(oneOf("code", "browser", "terminal", "artifact", "secret"), 1, Infinity, String),
  allowed_changes: listOf(Glob, 1, 256, String),
  model: Schema.Struct({
    identifier: NotBlank,
    build: NotBlank,
    temperature: zeroWhenAbsent(Temperature),
    seed: Schema.optional(Seed),
    seed_unsupported_reason: Schema.optional(Schema.String),
    context_budget_tokens: whole(1, 10_000_000),
  }),
  arms: listOf(Schema.Union(Id, NamedArm), 2, 16, (arm) => (typeof arm === "string" ? arm : arm.name)),
  budget: Schema.Struct({
    max_tool_calls: whole(1, 10_000),
    max_wall_time: Duration,
    max_oracle_wall_time: Duration,
    max_trace_bytes: whole(1, 2 ** 26),
    max_estimated_cost_micros: zeroWhenAbsent(whole(0, 1e9)),
  }),
  oracle: Schema.Struct({
    commands: Schema.optional(Schema.Array(Schema.Struct({ id: Id, argv: Argv, ...claims }))),
    glyphrun_specs: Schema.optional(Schema.Array(Schema.Struct({ id: Id, path: RelativePath, ...claims }))),
    protected_paths: listOf(ExactPath, 1, 256, String),
  }),
}).annotations({ title: "Trajectory manifest" })
export type Manifest = typeof Manifest.Type

export type Arm = typeof NamedArm.Type

/** The arms of schema 1, with the tools that define them. */
export const standardArms: ReadonlyMap<string, ReadonlyArray<string>> = new Map([
  ["raw_tools", []],
  ["cortex", ["cortex"]],
  ["cortex_bob", ["cortex", "bob"]],
  ["cortex_bob_local_agent", ["cortex", "bob", "local-agent"]],
])

/** The baseline first. */
export const armsOf = (manifest: Manifest): ReadonlyArray<Arm> =>
  manifest.arms.map((arm) => (typeof arm === "string" ? { name: arm, tools: standardArms.get(arm) ?? [] } : arm))

export const armNames = (manifest: Manifest): ReadonlyArray<string> => armsOf(manifest).map(({ name }) => name)

/** Tools that would blur the comparison in an arm that is not meant to have them. */
export const managedTools = (manifest: Manifest): ReadonlySet<string> =>
  new Set(
    manifest.schema_version === 1 ? [...standardArms.values()].flat() : armsOf(manifest).flatMap(({ tools }) => tools),
  )

/** In the order that they run. */
export const oraclesOf = ({ oracle }: Manifest) => [
  ...(oracle.commands ?? []).map((command) => ({ ...command, kind: "command" as const })),
  ...(oracle.glyphrun_specs ?? []).map((spec) => ({ ...spec, kind: "glyphrun" as const })),
]
export type Oracle = ReturnType<typeof oraclesOf>[number]
