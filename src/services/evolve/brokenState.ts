import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { RolloutJob } from "../../domain/experiment/Job.js"
import { hashBundle } from "../../domain/files/Bundle.js"
import { lastWords } from "../../domain/preflight/Finding.js"
import { proofKey } from "../../domain/preflight/proofKey.js"
import type { Project } from "../../domain/Project.js"
import { readOptional } from "../files.js"
import { Executor } from "../ports/Executor.js"
import { Store } from "../ports/Store.js"

/** Why rollouts of a task in an arm would measure nothing. `why` is the key that their rows would carry. */
export interface Unmeasurable {
  readonly why: "broken_state_passes_check" | "check_timeout" | "check_cannot_run" | "precondition_failed"
  readonly reason: string
}

/** Proves that the check fails before any agent has run. A proof is kept, by fingerprint, for later experiments. */
export const proveBrokenState = Effect.fn("proveBrokenState")(function* (project: Project, job: RolloutJob) {
  const executor = yield* Executor
  const proof = join(
    project.paths.runs,
    "proofs",
    `${proofKey(job.task, job.conditions, job.harness)}-${hashBundle(job.harness.files)}.broken`,
  )
  if ((yield* readOptional(proof)) !== undefined) return undefined

  const fault = (why: Unmeasurable["why"], reason: string): Unmeasurable => ({ why, reason })
  const { outcome, output } = yield* executor.check({ ...job, state: "broken" })
  if (outcome === "pass") return fault("broken_state_passes_check", "its check passes before any fix")
  if (outcome === "timeout") return fault("check_timeout", "its check times out before any fix")
  if (outcome === "not_ready") return fault("precondition_failed", "its precondition.sh fails")
  // The missing program may be the very thing that the fix adds.
  if (outcome !== "fail" && (yield* executor.check({ ...job, state: "fixed" })).outcome !== "pass") {
    return fault("check_cannot_run", `its check cannot run: ${lastWords(output)}`)
  }
  yield* (yield* Store).write(proof, "")
  return undefined
})
