import * as Schema from "effect/Schema"
import { Ending } from "../agent/AgentReport.js"
import { AgentSettings } from "../settings/agent.js"
import { EnvironmentSettings } from "../settings/environment.js"
import type { Settings } from "../settings/Settings.js"
import { Task } from "../tasks/Task.js"
import { Harness } from "./Harness.js"
import { Bit, resultFields, unknowable } from "./Row.js"

/** The settings that shape a rollout or a check. An experiment freezes them. */
export const Conditions = Schema.Struct({
  agent: AgentSettings,
  environment: EnvironmentSettings,
  rollout_timeout_s: Schema.Number,
  check_timeout_s: Schema.Number,
  with_services: Schema.Boolean,
  /** Folders beyond the repository that the agent must not read. */
  hidden: Schema.Array(Schema.String),
})
export type Conditions = typeof Conditions.Type

export const conditionsOf = ({ agent, collection, environment, measurement }: Settings): Conditions => ({
  agent,
  environment,
  rollout_timeout_s: measurement.rollout_timeout_s,
  check_timeout_s: measurement.check_timeout_s,
  with_services: measurement.parallel.with_services,
  hidden: [collection.transcripts_dir],
})

/** Everything that one rollout of a repository task needs. */
export const RolloutJob = Schema.Struct({
  /** The repository that holds the task's starting commit. */
  repository: Schema.String,
  task: Task,
  harness: Harness,
  conditions: Conditions,
})
export type RolloutJob = typeof RolloutJob.Type

const Names = Schema.Array(Schema.String)

/** The result of a repository task's rollout: how it ended, whether it counts, whether it passed, what was claimed. */
export const RolloutResult = Schema.Struct({
  ...resultFields,
  ending: unknowable(Ending),
  claim: unknowable(Schema.String),
  agent_rc: unknowable(Schema.Number),
  load: unknowable(Schema.Number),
  // Absent in files that predate tracking; null when the agent's output could not tell.
  skills: Schema.optional(Schema.NullOr(Names)),
  rules: Schema.optional(Schema.NullOr(Names)),
  visible: Schema.optional(Schema.NullOr(Names)),
  cli_version: unknowable(Schema.String),
  model: unknowable(Schema.String),
  turns: unknowable(Schema.Number),
  tool_calls: unknowable(Schema.Number),
  read_contributing: unknowable(Bit),
  /** The machine that ran it, when that was not the coordinator. */
  worker: Schema.optional(Schema.String),
})
export type RolloutResult = typeof RolloutResult.Type

/** A rollout that was stopped before its agent started, so nothing was spent. */
export const notStarted = (why: string): RolloutResult =>
  RolloutResult.make({ pass: 0, valid: 0, why, secs: 0, skills: [], rules: [], visible: [] })

/** Runs a task's check without an agent, under the grading rule of a rollout. */
export const CheckJob = Schema.Struct({
  ...RolloutJob.fields,
  state: Schema.Literal("broken", "fixed", "fixed_without_tests"),
})
export type CheckJob = typeof CheckJob.Type

export const CheckResult = Schema.Struct({
  outcome: Schema.Literal("pass", "fail", "cannot_run", "timeout", "not_ready", "patch_rejected"),
  /** Bounded and masked. */
  output: Schema.String,
  /** What the check wrote to `$CORTEX_REPORT`: its test runner's structured report. */
  report: Schema.NullOr(Schema.String),
  secs: Schema.Number,
})
export type CheckResult = typeof CheckResult.Type
