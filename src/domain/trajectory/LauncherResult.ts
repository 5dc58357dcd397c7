import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { describeProblems } from "../files/decode.js"
import { AbsolutePath, Digest, Id, listOf, oneOf, whole } from "./fields.js"
import { ToolVersion } from "./LauncherConfig.js"
import { type Arm, managedTools, type Manifest, oraclesOf } from "./Manifest.js"
import { modelOf } from "./request.js"

export const MAX_RESULT_BYTES = 2 ** 20

export const ArmStatus = oneOf("completed", "failed", "incomplete", "blocked", "timeout")
export type ArmStatus = typeof ArmStatus.Type

export const Completion = oneOf("verified", "unverified", "failed", "incomplete")
export type Completion = typeof Completion.Type

const orElse = <A, I>(schema: Schema.Schema<A, I>, fallback: NoInfer<A>) =>
  Schema.optionalWith(schema, { default: () => fallback, nullable: true })
const group = <A, I>(schema: Schema.Schema<A, I>) => orElse(schema, Schema.decodeUnknownSync(schema)({}))

const Count = whole(0, Number.MAX_SAFE_INTEGER)
const counter = orElse(Count, 0)
const flag = orElse(Schema.Boolean, false)
/** A count that would make an arm look cheap if its absence read as zero. */
const measured = Schema.optionalWith(Count, { nullable: true })

/** What the launcher's own instrumentation saw. */
export const Instrumentation = Schema.Struct({
  evidence: group(
    Schema.Struct({
      required: flag,
      items: counter,
      sourced: counter,
      claimsRequiringProof: counter,
      claimsWithVerifiableSource: counter,
      candidates: counter,
      candidatesKeptAsCandidates: counter,
    }),
  ),
  disproof: group(
    Schema.Struct({
      required: flag,
      hypotheses: counter,
      withDisproofPath: counter,
      resolutions: counter,
      evidenceGroundedResolutions: counter,
    }),
  ),
  recovery: group(Schema.Struct({ required: flag, resumed: flag, expectedState: counter, restoredState: counter })),
  boundaryDeclared: flag,
})
export const nothingInstrumented = Schema.decodeSync(Instrumentation)({})

export const Tool = Schema.Struct({
  name: Id,
  version: ToolVersion,
  executablePath: AbsolutePath,
  binaryDigest: Digest,
})
export type Tool = typeof Tool.Type

const Receipt = Schema.Struct({
  claimIds: listOf(Id, 1, 256, String),
  verifierId: Id,
  status: oneOf("passed", "failed", "blocked", "not_run", "inconclusive"),
  revision: orElse(Schema.String, ""),
  dirtyDigest: orElse(Schema.String, ""),
})
export type Receipt = typeof Receipt.Type

/** The one JSON value that a launcher prints. */
export const LauncherResult = Schema.Struct({
  schemaVersion: Schema.Literal(1),
  requestDigest: Digest,
  status: ArmStatus,
  reportedCompletion: Completion,
  effectiveModel: Schema.Struct({
    identifier: Schema.String,
    build: Schema.String,
    temperature: orElse(Schema.Number, 0),
    seed: Schema.optionalWith(Schema.Number, { nullable: true }),
    seedUnsupportedReason: orElse(Schema.String, ""),
    contextBudgetTokens: Count,
  }),
  observation: group(Instrumentation),
  toolchain: listOf(Tool, 1, 64, ({ name }) => name),
  selectedVerifiers: orElse(listOf(Id, 0, 256, String), []),
  receipts: orElse(listOf(Receipt, 0, 1024), []),
  toolCalls: measured,
  inputTokens: measured,
  outputTokens: measured,
  estimatedCostMicros: measured,
  humanInterventions: measured,
})
type LauncherResult = typeof LauncherResult.Type

/** A launcher's account of an arm, once it is known to answer the request. */
export interface Account extends Omit<
  LauncherResult,
  "schemaVersion" | "requestDigest" | "effectiveModel" | "reportedCompletion"
> {
  readonly reportedCompletion: Completion | undefined
}

export function* toolProblems(manifest: Manifest, arm: Arm, names: ReadonlyArray<string>) {
  for (const tool of managedTools(manifest))
    if (arm.tools.includes(tool) !== names.includes(tool))
      yield `the ${arm.name} arm must ${names.includes(tool) ? "not " : ""}list ${tool}`
}

export function* budgetProblems({ budget }: Manifest, { toolCalls = 0, estimatedCostMicros = 0 }: Account) {
  if (toolCalls > budget.max_tool_calls) yield `toolCalls: ${toolCalls} is over the budget of ${budget.max_tool_calls}`
  if (estimatedCostMicros > (budget.max_estimated_cost_micros || Infinity))
    yield `estimatedCostMicros: ${estimatedCostMicros} is over the budget of ${budget.max_estimated_cost_micros}`
}

function* modelProblems(manifest: Manifest, { effectiveModel }: LauncherResult) {
  const { seed, seedUnsupportedReason = "", ...rest } = modelOf(manifest)
  const wanted = { ...rest, seedUnsupportedReason, seed: seed === undefined ? undefined : Number(seed) }
  for (const field of Object.keys(wanted) as Array<keyof typeof wanted>)
    if (effectiveModel[field] !== wanted[field]) yield `effectiveModel.${field}: differs from the manifest`
}

function* ratioProblems({ evidence, disproof, recovery }: LauncherResult["observation"]) {
  const atMost = <K extends string>(name: string, counts: Record<NoInfer<K>, number>, part: K, total: K) =>
    counts[part] > counts[total] ? [`observation.${name}.${part}: must be at most ${total}`] : []
  yield* atMost("evidence", evidence, "sourced", "items")
  yield* atMost("evidence", evidence, "claimsWithVerifiableSource", "claimsRequiringProof")
  yield* atMost("evidence", evidence, "candidatesKeptAsCandidates", "candidates")
  yield* atMost("disproof", disproof, "withDisproofPath", "hypotheses")
  yield* atMost("disproof", disproof, "evidenceGroundedResolutions", "resolutions")
  yield* atMost("recovery", recovery, "restoredState", "expectedState")
}

function* verifierProblems(manifest: Manifest, { selectedVerifiers, receipts }: LauncherResult) {
  const claimsOf = new Map(oraclesOf(manifest).map(({ id, claim_ids }) => [id, claim_ids]))
  for (const id of selectedVerifiers) if (!claimsOf.has(id)) yield `selectedVerifiers: ${id} is not an oracle`
  for (const [at, { verifierId, claimIds }] of receipts.entries()) {
    const foreign = claimIds.find((claim) => !claimsOf.get(verifierId)?.includes(claim))
    if (!claimsOf.has(verifierId)) yield `receipts.${at}.verifierId: ${verifierId} is not an oracle`
    else if (foreign !== undefined) yield `receipts.${at}.claimIds: ${foreign} does not belong to ${verifierId}`
  }
}

/** Reads a launcher's stdout, or says what is wrong with it. The toolchain's files are still to be checked. */
export const readResult = (
  manifest: Manifest,
  arm: Arm,
  requestDigest: string,
  stdout: string,
): Either.Either<Account, ReadonlyArray<string>> =>
  Either.gen(function* () {
    const value = yield* Either.try({
      try: (): unknown => JSON.parse(stdout),
      catch: () => ["stdout must hold exactly one JSON value"],
    })
    const decode = Schema.decodeUnknownEither(LauncherResult, { onExcessProperty: "error" })
    const result = yield* Either.mapLeft(decode(value), describeProblems)
    const tools = result.toolchain.map(({ name }) => name)
    const problems = [
      ...(result.requestDigest === requestDigest ? [] : ["requestDigest: is not the digest of the request"]),
      ...modelProblems(manifest, result),
      ...ratioProblems(result.observation),
      ...[...toolProblems(manifest, arm, tools)].map((problem) => `toolchain: ${problem}`),
      ...verifierProblems(manifest, result),
      ...budgetProblems(manifest, result),
    ]
    return problems.length === 0 ? result : yield* Either.left(problems)
  })
