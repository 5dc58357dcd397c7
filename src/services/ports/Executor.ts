import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { AgentIdentity } from "../../domain/agent/AgentReport.js"
import type { CheckJob, CheckResult, Conditions, RolloutJob, RolloutResult } from "../../domain/experiment/Job.js"
import type { Attempt } from "../../domain/experiment/Row.js"
import type { Refusal } from "../../domain/Refusal.js"
import type { Isolation } from "./Workspace.js"

/** What rollouts run on. An experiment records it, and continues only on the same. */
export interface Venue {
  readonly agent: AgentIdentity
  readonly isolation: Isolation
}

/** Runs rollouts and checks, on this machine or on others. */
export class Executor extends Context.Tag("cortex/Executor")<
  Executor,
  {
    readonly venue: (conditions: Conditions) => Effect.Effect<Venue, Refusal | PlatformError>
    /** How many jobs other machines take at once. Nothing when jobs run here, where the settings decide. */
    readonly remoteSlots: Effect.Effect<number | undefined, Refusal>
    /** `key` names one attempt of one rollout, and is the same after a resume. Interruption cancels it. */
    readonly rollout: (
      job: RolloutJob,
      key: string,
      venue: Venue,
    ) => Effect.Effect<Attempt<RolloutResult>, Refusal | PlatformError>
    readonly check: (job: CheckJob) => Effect.Effect<CheckResult, Refusal | PlatformError>
  }
>() {}
