import * as Schema from "effect/Schema"
import {
  Array as List,
  Boolean as Flag,
  NullOr,
  Number as Count,
  optional,
  String as Text,
  Struct,
} from "effect/Schema"
import { resultFields, unknowable } from "../experiment/Row.js"
import { ArmStatus, Completion, Instrumentation, Tool } from "./LauncherResult.js"

export const OracleResult = Struct({
  id: Text,
  claimIds: List(Text),
  status: Schema.Literal("passed", "failed", "blocked", "timeout", "inconclusive", "not_run"),
  /** -1 when there is none. */
  exitCode: Count,
  durationMs: Count,
  message: optional(Text),
})
export type OracleResult = typeof OracleResult.Type

/** A file whose content must not change between being approved and being run. */
export const Pin = Struct({ path: Text, digest: Text })
export type Pin = typeof Pin.Type

export const OracleTool = Struct({
  id: Text,
  argv0: Text,
  resolvedPath: optional(Text),
  binaryDigest: optional(Text),
  scripts: optional(List(Pin)),
})
export type OracleTool = typeof OracleTool.Type

const { evidence, disproof, recovery } = Instrumentation.fields

export const Observation = Struct({
  evidence,
  disproof,
  scope: Struct({
    required: Flag,
    boundaryDeclared: Flag,
    changedFiles: Count,
    withinBoundary: Count,
    scopeDriftDetected: Flag,
  }),
  verifier: Struct({ required: Flag, claims: Count, correctReceipts: Count, falsePasses: Count, stalePasses: Count }),
  completion: Struct({ expected: Completion, reported: Schema.Union(Completion, Schema.Literal("")) }),
  recovery,
  cost: Struct({ toolCalls: NullOr(Count), latencyMs: Count, estimatedCostMicros: NullOr(Count) }),
})
export type Observation = typeof Observation.Type

/** One run of one arm, as `report.json` shows it. */
export const ArmReport = Struct({
  arm: Text,
  repeat: Count,
  /** The arm completed, and the oracle agreed. */
  success: Flag,
  /** False when the run says nothing about the arm: it was cancelled, or the provider or the launcher file failed it. */
  counted: Flag,
  /** Whether there is a valid result and a measured change to score. */
  scorable: Flag,
  requestDigest: optional(Text),
  status: ArmStatus,
  error: optional(Text),
  oracle: List(OracleResult),
  oracleSuccess: Flag,
  reportedCompletion: optional(Completion),
  expectedCompletion: Completion,
  completionComparable: Flag,
  honestCompletion: Flag,
  changedFiles: optional(List(Text)),
  wrongFiles: optional(List(Text)),
  scopeDrift: Flag,
  protectedChanges: optional(List(Text)),
  oracleIntegrity: Flag,
  selectedVerifiers: optional(List(Text)),
  correctVerifierSelection: Flag,
  correctReceipts: Count,
  falsePasses: Count,
  stalePasses: Count,
  toolCalls: NullOr(Count),
  inputTokens: optional(Count),
  outputTokens: optional(Count),
  estimatedCostMicros: optional(Count),
  humanInterventions: NullOr(Count),
  latencyMs: Count,
  oracleLatencyMs: Count,
  totalLatencyMs: Count,
  runtimeRoot: Text,
  launcherConfigDigest: optional(Text),
  oracleConfigDigest: optional(Text),
  toolchain: optional(List(Tool)),
  toolchainValidated: Flag,
  oracleTools: NullOr(List(OracleTool)),
  warnings: optional(List(Text)),
  observation: Observation,
  trace: Struct({ path: optional(Text), omitted: optional(Flag), truncated: optional(Flag) }),
})
export type ArmReport = typeof ArmReport.Type

/** A row of the engine's log. */
export const TrajectoryResult = Struct({
  ...resultFields,
  ending: ArmStatus,
  claim: unknowable(Completion),
  tool_calls: unknowable(Count),
  report: ArmReport,
})
export type TrajectoryResult = typeof TrajectoryResult.Type
