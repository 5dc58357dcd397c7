import * as Schema from "effect/Schema"
import { section, setting, Share, wholeNumber } from "./fields.js"

const workers = (most: number) =>
  Schema.Union(Schema.Literal("auto"), wholeNumber(1, most)).annotations({
    message: () => ({ message: `expected "auto" or a whole number from 1 to ${most}`, override: true }),
  })

export const WorkerCount = workers(64)
export type WorkerCount = typeof WorkerCount.Type

const Seconds = Schema.Number.pipe(Schema.positive(), Schema.lessThanOrEqualTo(86_400))

export const ParallelSettings = Schema.Struct({
  rollouts: setting(WorkerCount, "auto", "Rollouts at once"),
  preflight: setting(workers(32), "auto", "Tasks that preflight checks at once"),
  ram_percent: setting(wholeNumber(1, 90), 50, "Share of the free memory that auto may use"),
  ram_per_rollout_mb: setting(wholeNumber(1), 1024, "Memory that one rollout needs"),
  ram_per_check_mb: setting(wholeNumber(1), 512, "Memory that one preflight check needs"),
  max_rollouts: setting(wholeNumber(1, 64), 16, "The most rollouts that auto runs at once"),
  cpus_per_rollout: setting(Schema.Number.pipe(Schema.positive()), 1, "CPUs that one rollout keeps busy"),
  with_services: setting(Schema.Boolean, false, "Whether tasks with a precondition.sh may overlap"),
})
export type ParallelSettings = typeof ParallelSettings.Type

export const MeasurementSettings = Schema.Struct({
  k: section(
    Schema.Struct({
      screen: setting(wholeNumber(1, 1000), 2, "Rollouts for each task and arm in a screen"),
      confirm: setting(wholeNumber(1, 1000), 3, "Rollouts for each task and arm in a confirm or recheck"),
    }),
  ),
  max_runs_per_cycle: setting(wholeNumber(1, 100_000), 60, "The most rollouts that one experiment may spend"),
  budget_usd: setting(
    Schema.Number.pipe(Schema.nonNegative()),
    0,
    "The most dollars that one experiment may spend; 0 sets no cap",
  ),
  rollout_timeout_s: setting(Seconds, 600, "When a slow agent counts as failed"),
  check_timeout_s: setting(Seconds, 120, "When a check counts as hung"),
  max_invalid_rate: setting(Share, 0.1, "Share of rollouts that may stay invalid after their retries"),
  retries: setting(wholeNumber(0, 10), 4, "Further attempts at a rollout that infrastructure made invalid"),
  retry_backoff_s: setting(
    Schema.Number.pipe(Schema.between(0, 600)),
    2,
    "Wait before the first retry; each later wait is three times as long",
  ),
  parallel: section(ParallelSettings),
})
export type MeasurementSettings = typeof MeasurementSettings.Type

export const GateSettings = Schema.Struct({
  regression_tolerance: setting(Share, 0.34, "The largest fall in pass rate allowed on one task"),
  min_net_runs: setting(Schema.Number.pipe(Schema.nonNegative()), 2, "The smallest net win of a sweep, in rollouts"),
})
export type GateSettings = typeof GateSettings.Type
