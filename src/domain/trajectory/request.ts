import { byBytes } from "../files/Bundle.js"
import { digestJson, hashedJson } from "./hashedJson.js"
import { type Manifest, oraclesOf } from "./Manifest.js"

// Key order is part of each digest here.

export const modelOf = ({ model }: Manifest) => ({
  identifier: model.identifier,
  build: model.build,
  temperature: model.temperature,
  seed: model.seed,
  seedUnsupportedReason: model.seed_unsupported_reason || undefined,
  contextBudgetTokens: model.context_budget_tokens,
})

const exactModel = (manifest: Manifest) => ({
  ...modelOf(manifest),
  seed: manifest.model.seed === undefined ? undefined : BigInt(manifest.model.seed),
})

const budgetOf = ({ budget }: Manifest) => ({
  maxToolCalls: budget.max_tool_calls,
  maxWallTime: budget.max_wall_time,
  maxOracleWallTime: budget.max_oracle_wall_time,
  maxTraceBytes: budget.max_trace_bytes,
  maxEstimatedCostMicros: budget.max_estimated_cost_micros,
})

const acceptanceOf = ({ acceptance }: Manifest) => acceptance.map(({ id, statement }) => ({ id, statement }))

const oracleOf = ({ oracle }: Manifest) => ({
  commands:
    oracle.commands?.map(({ id, argv, claim_ids, timeout }) => ({ id, argv, claimIds: claim_ids, timeout })) ?? null,
  glyphrunSpecs:
    oracle.glyphrun_specs?.map(({ id, path, claim_ids, timeout }) => ({ id, path, claimIds: claim_ids, timeout })) ??
    null,
  protectedPaths: oracle.protected_paths,
})

/** The line that a launcher reads, without its newline. */
export const requestLine = (manifest: Manifest, arm: string, workspace: string): string =>
  hashedJson({
    schemaVersion: 1,
    arm,
    workspace,
    goal: manifest.goal,
    acceptance: acceptanceOf(manifest),
    surfaces: manifest.surfaces,
    verificationTargets: oraclesOf(manifest).map(({ id, kind, claim_ids }) => ({ id, kind, claimIds: claim_ids })),
    model: exactModel(manifest),
    budget: budgetOf(manifest),
  })

/** What a manifest means, whatever its comments, key order and spelling of durations. */
export const manifestJson = (manifest: Manifest): string =>
  hashedJson({
    schemaVersion: manifest.schema_version,
    id: manifest.id,
    repository: { fixture: manifest.repository.fixture, digest: manifest.repository.digest },
    goal: manifest.goal,
    acceptance: acceptanceOf(manifest),
    surfaces: manifest.surfaces,
    allowedChanges: manifest.allowed_changes,
    model: exactModel(manifest),
    arms: manifest.arms.map((arm) => (typeof arm === "string" ? arm : { name: arm.name, tools: arm.tools })),
    budget: budgetOf(manifest),
    oracle: oracleOf(manifest),
  })

export const oracleDigest = (manifest: Manifest, specDigests: ReadonlyMap<string, string>): string =>
  digestJson({
    oracle: oracleOf(manifest),
    specDigests: new Map([...specDigests].toSorted(([left], [right]) => byBytes(left, right))),
  })
