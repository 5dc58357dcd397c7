import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { RolloutJob } from "../domain/experiment/Job.js"
import { evolvePaths } from "../domain/Project.js"
import { runsAlone } from "../domain/tasks/Task.js"
import { Agent } from "../services/ports/Agent.js"
import { Executor } from "../services/ports/Executor.js"
import { Host } from "../services/ports/Host.js"
import { Store } from "../services/ports/Store.js"
import { Workspace } from "../services/ports/Workspace.js"
import { prepareJob, runCheck } from "../services/rollout/runCheck.js"
import { runRollout } from "../services/rollout/runRollout.js"

/** Runs rollouts and checks on this machine. */
export const ExecutorLocal = Layer.effect(
  Executor,
  Effect.gen(function* () {
    const context = Context.pick(Agent, Workspace, Host)(yield* Effect.context<Agent | Workspace | Host>())
    const [agent, workspace, store] = [yield* Agent, yield* Workspace, yield* Store]

    const inTurn = <A, E>(
      { repository, task, conditions }: RolloutJob,
      work: Effect.Effect<A, E, Agent | Workspace | Host>,
    ) => {
      const provided = Effect.provide(work, context)
      if (!runsAlone(task, conditions.with_services)) return provided
      const lock = store.lock(evolvePaths(repository).servicesLock, {
        activity: "a task with services",
        waitMs: Infinity,
      })
      return Effect.scoped(Effect.zipRight(lock, provided))
    }

    return Executor.of({
      venue: (conditions) =>
        Effect.all({
          agent: agent.identify(conditions),
          isolation: workspace.isolation(conditions.environment.isolation, conditions.environment.sandbox_root),
        }),
      remoteSlots: Effect.succeed(undefined),
      rollout: (job, _key, { isolation }) => {
        // The venue is on record, so a machine that can no longer give it must refuse.
        const environment = { ...job.conditions.environment, isolation }
        return inTurn(job, runRollout({ ...job, conditions: { ...job.conditions, environment } }))
      },
      prepare: (job) => prepareJob(job).pipe(Effect.asVoid, Effect.scoped, Effect.provide(context)),
      check: (job) => inTurn(job, runCheck(job)),
    })
  }),
)
