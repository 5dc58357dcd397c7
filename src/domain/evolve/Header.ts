import * as Schema from "effect/Schema"
import { AgentIdentity } from "../agent/AgentReport.js"
import { unknowable } from "../experiment/Row.js"
import type { Venue } from "../experiment/Venue.js"
import type { Settings } from "../settings/Settings.js"

const orElse = <A, I>(schema: Schema.Schema<A, I>, fallback: NoInfer<A>) =>
  Schema.optionalWith(schema, { default: () => fallback, nullable: true })
const Names = Schema.Array(Schema.String)
const Hashes = Schema.Record({ key: Schema.String, value: Schema.String })

export const Thresholds = Schema.Struct({
  regression_tolerance: Schema.Number,
  min_net_runs: Schema.Number,
  max_invalid_rate: Schema.Number,
})
export type Thresholds = typeof Thresholds.Type

export const thresholdsOf = ({ gates, measurement }: Settings): Thresholds => ({
  regression_tolerance: gates.regression_tolerance,
  min_net_runs: gates.min_net_runs,
  max_invalid_rate: measurement.max_invalid_rate,
})

/** Passes and valid rollouts. */
export const Tally = Schema.Struct({ passes: Schema.Number, runs: Schema.Number })
export type Tally = typeof Tally.Type

/** What a sweep saw of one task. */
export const TaskTally = Schema.Struct({ base: Tally, cand: Tally, exposed: Schema.Boolean })
export type TaskTally = typeof TaskTally.Type

export const Kind = Schema.Literal("sweep", "evaluate", "compare", "calibrate", "prune")
export type Kind = typeof Kind.Type

/** The start record of a results file in `.evolve/runs`. The defaults are those of the original's early files. */
export const Header = Schema.Struct({
  kind: orElse(Kind, "sweep"),
  title: orElse(Schema.String, ""),
  arms: orElse(Names, ["base", "cand"]),
  t: Schema.optional(Schema.String),
  epoch: Schema.optional(Schema.Number),
  phase: orElse(Schema.String, "unknown"),
  mode: orElse(Schema.Literal("add", "replace"), "add"),
  k: orElse(Schema.Number, 0),
  candidate: orElse(Schema.String, ""),
  candidate_kind: orElse(Schema.String, "skill"),
  candidate_tier: orElse(Schema.String, ""),
  replaced: orElse(Names, []),
  replaced_kinds: orElse(Names, []),
  tasks: orElse(Schema.String, ""),
  planned: Schema.optional(Names),
  jobs: Schema.optional(Schema.Number),
  workers: orElse(Schema.Number, 1),
  parallel: Schema.optional(Schema.Struct({ cpus: Schema.optional(Schema.Number) })),
  harness_base: unknowable(Schema.String),
  harness_cand: unknowable(Schema.String),
  tasks_hash: unknowable(Schema.String),
  model: orElse(Schema.String, "default"),
  cli_version: unknowable(Schema.String),

  agent: Schema.optional(AgentIdentity),
  isolation: Schema.optional(Schema.Literal("bubblewrap", "portable")),
  thresholds: Schema.optional(Thresholds),
  /** For each arm, all that shapes its rollouts beside the task. Equal values make rows comparable. */
  arm_fingerprints: orElse(Hashes, {}),
  task_fingerprints: orElse(Hashes, {}),
  task_titles: orElse(Hashes, {}),
  holdout: orElse(Names, []),
  /** Tasks that failed preflight, with the reason. */
  left_out: orElse(Hashes, {}),
  /** Content hashes of the candidates, of the live items under test, and of the rest of the harness. */
  candidates: orElse(Hashes, {}),
  under_test: orElse(Hashes, {}),
  harness_rest: Schema.optional(Schema.String),
  always_on_chars: Schema.optional(Schema.Number),
  /** Earlier sweeps of the same question, whose rollouts count in this one's rates. */
  pooled: Schema.optional(
    Schema.Struct({ files: Names, tasks: Schema.Record({ key: Schema.String, value: TaskTally }) }),
  ),
  /** Draws the order of the arms in a fixed design, so that no remote worker keeps getting the same one. */
  order_seed: Schema.optional(Schema.Number),
  /** Results files that measured the same candidate under other conditions or on other tasks. */
  earlier_attempts: Schema.optional(Names),
  /** The inputs of a sequential policy. */
  design: Schema.optional(Schema.Unknown),
})
export type Header = typeof Header.Type

export const taskIdsOf = (header: Header): ReadonlyArray<string> =>
  header.planned ?? header.tasks.split(" ").filter(Boolean)

/** Whether `earlier` ran the same kind of experiment on the same baseline, with at least these arms. */
export const sharesArms = (earlier: Header, now: Header): boolean =>
  earlier.kind === now.kind &&
  earlier.phase === now.phase &&
  earlier.replaced.join() === now.replaced.join() &&
  earlier.arm_fingerprints.base === now.arm_fingerprints.base &&
  Object.values(now.arm_fingerprints).every((arm) => Object.values(earlier.arm_fingerprints).includes(arm))

/** Whether `earlier` had every one of these tasks, unchanged. */
export const coversTasks = (earlier: Header, now: Header): boolean =>
  Object.entries(now.task_fingerprints).every(([id, fingerprint]) => earlier.task_fingerprints[id] === fingerprint)

/** Absent in the original's files. */
export const venueOf = ({ agent, isolation }: Header): Venue | undefined => agent && isolation && { agent, isolation }
