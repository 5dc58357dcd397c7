import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { CheckJob, CheckResult, Conditions, RolloutJob, RolloutResult } from "../../domain/experiment/Job.js"
import type { Attempt } from "../../domain/experiment/Row.js"
import type { Venue } from "../../domain/experiment/Venue.js"
import type { Refusal } from "../../domain/Refusal.js"

/** Runs rollouts and checks, on this machine or on others. */
export class Executor extends Context.Tag("cortex/Executor")<
  Executor,
  {
    /** `recorded` is the venue of an experiment that continues, which is preferred where there is a choice. */
    readonly venue: (conditions: Conditions, recorded?: Venue) => Effect.Effect<Venue, Refusal | PlatformError>
    /** How many jobs other machines take at once. Nothing when jobs run here, where the settings decide. */
    readonly remoteSlots: Effect.Effect<number | undefined, Refusal>
    /** `key` names one attempt of one rollout, and is the same after a resume. Interruption cancels it. */
    readonly rollout: (
      job: RolloutJob,
      key: string,
      venue: Venue,
    ) => Effect.Effect<Attempt<RolloutResult>, Refusal | PlatformError>
    /** Does ahead of time what a job would begin with. It runs no agent and no check. */
    readonly prepare: (job: RolloutJob) => Effect.Effect<void, Refusal | PlatformError>
    readonly check: (job: CheckJob) => Effect.Effect<CheckResult, Refusal | PlatformError>
  }
>() {}
