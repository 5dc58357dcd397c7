import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { RolloutJob } from "../../domain/experiment/Job.js"
import { hashBundle } from "../../domain/files/Bundle.js"
import { lastWords } from "../../domain/preflight/Finding.js"
import { proofKey } from "../../domain/preflight/proofKey.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { readOptional } from "../files.js"
import { Executor } from "../ports/Executor.js"
import { Store } from "../ports/Store.js"

/** Why rollouts of a task in an arm would measure nothing. `why` is the key that their rows would carry. */
export interface Unmeasurable {
  readonly why: "broken_state_passes_check" | "check_timeout" | "check_cannot_run" | "precondition_failed"
  readonly reason: string
}

const proofOf = (project: Project, { task, conditions, harness }: RolloutJob) =>
  join(project.paths.runs, "proofs", `${proofKey(task, conditions, harness)}-${hashBundle(harness.files)}.broken`)

const isProven = (project: Project, job: RolloutJob) =>
  Effect.map(readOptional(proofOf(project, job)), (proof) => proof !== undefined)

/** Proves that the check fails before any agent has run. A proof is kept, by fingerprint, for later experiments. */
export const proveBrokenState = Effect.fn("proveBrokenState")(function* (project: Project, job: RolloutJob) {
  const executor = yield* Executor
  if (yield* isProven(project, job)) return undefined

  const fault = (why: Unmeasurable["why"], reason: string): Unmeasurable => ({ why, reason })
  const { outcome, output } = yield* executor.check({ ...job, state: "broken" })
  if (outcome === "pass") return fault("broken_state_passes_check", "its check passes before any fix")
  if (outcome === "timeout") return fault("check_timeout", "its check times out before any fix")
  if (outcome === "not_ready") return fault("precondition_failed", "its precondition.sh fails")
  // The missing program may be the very thing that the fix adds.
  if (outcome !== "fail" && (yield* executor.check({ ...job, state: "fixed" })).outcome !== "pass") {
    return fault("check_cannot_run", `its check cannot run: ${lastWords(output)}`)
  }
  yield* (yield* Store).write(proofOf(project, job), "")
  return undefined
})

/** Refuses unless every job is proven broken. Each group shares a tree, and the next is made ready while checks run. */
export const requireBrokenStates = Effect.fn("requireBrokenStates")(function* (
  project: Project,
  groups: ReadonlyArray<ReadonlyArray<RolloutJob>>,
  workers: number,
) {
  const executor = yield* Executor
  const checks = yield* Effect.makeSemaphore(workers)
  const prove = Effect.fnUntraced(function* (job: RolloutJob) {
    const fault = yield* checks.withPermits(1)(proveBrokenState(project, job))
    // A service that is down may come back, so its rollouts are retried instead.
    if (fault === undefined || fault.why === "precondition_failed") return
    yield* new InvalidRequest({
      problem: `Task ${job.task.id} measures nothing (${fault.why}): ${fault.reason}.`,
      remedy: "Run `cortex preflight`, which explains and quarantines such tasks.",
    })
  })
  yield* Effect.forEach(
    groups,
    Effect.fnUntraced(function* (group) {
      const jobs = yield* Effect.filter(group, (job) => isProven(project, job), { negate: true })
      yield* Effect.forEach(jobs, executor.prepare)
      yield* Effect.forEach(jobs, prove, { concurrency: workers })
    }),
    { concurrency: workers + 1, discard: true },
  )
})
