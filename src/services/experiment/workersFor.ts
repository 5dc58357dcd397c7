import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { type Sizing, sizeWorkers } from "../../domain/experiment/workers.js"
import type { ParallelSettings, WorkerCount } from "../../domain/settings/measurement.js"
import { Executor } from "../ports/Executor.js"
import { Host } from "../ports/Host.js"

/** Sizes the pool for `jobs` jobs. With remote workers, `auto` means as many as they take. */
export const workersFor = Effect.fn("workersFor")(function* (
  purpose: "rollouts" | "preflight",
  settings: ParallelSettings,
  jobs: number,
  override?: WorkerCount,
) {
  const host = yield* Host
  const executor = yield* Effect.serviceOption(Executor)
  const remote = Option.isSome(executor) ? yield* executor.value.remoteSlots : undefined
  const setting = override ?? settings[purpose]
  const machine = { cpus: host.cpus, availableMemoryMb: yield* host.availableMemoryMb }
  const sizing: Sizing = sizeWorkers(
    purpose,
    setting === "auto" ? (remote ?? setting) : setting,
    settings,
    machine,
    jobs,
  )
  return sizing
})
