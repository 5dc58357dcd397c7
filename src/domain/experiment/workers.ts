import type { ParallelSettings, WorkerCount } from "../settings/measurement.js"

export interface Machine {
  readonly cpus: number
  readonly availableMemoryMb: number
}

/** How many jobs run at once, and what limits that. Recorded as `parallel` in the start record. */
export const sizeWorkers = (
  purpose: "rollouts" | "preflight",
  setting: WorkerCount,
  settings: ParallelSettings,
  machine: Machine,
  jobs: number,
) => {
  const rollouts = purpose === "rollouts"
  const perWorker = rollouts ? settings.ram_per_rollout_mb : settings.ram_per_check_mb
  const max = rollouts ? settings.max_rollouts : 32
  const bounds =
    setting === "auto"
      ? {
          ram: (machine.availableMemoryMb * settings.ram_percent) / 100 / perWorker,
          cpus: machine.cpus / (rollouts ? settings.cpus_per_rollout : 1),
          max,
          jobs,
        }
      : { setting, jobs }
  const [limitedBy, bound] = Object.entries(bounds).reduce((least, entry) => (entry[1] < least[1] ? entry : least))
  return {
    setting,
    workers: Math.max(1, Math.floor(bound)),
    limited_by: limitedBy,
    ram_available_mb: machine.availableMemoryMb,
    ram_percent: settings.ram_percent,
    per_worker_mb: perWorker,
    cpus: machine.cpus,
    max,
  }
}
export type Sizing = ReturnType<typeof sizeWorkers>
