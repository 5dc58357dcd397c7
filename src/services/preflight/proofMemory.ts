import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { conditionsOf } from "../../domain/experiment/Job.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import { type Finding, proven } from "../../domain/preflight/Finding.js"
import { proofKey } from "../../domain/preflight/proofKey.js"
import type { Project } from "../../domain/Project.js"
import type { Task } from "../../domain/tasks/Task.js"
import { readOptional } from "../files.js"
import { Store } from "../ports/Store.js"
import { liveHarness } from "../project/liveHarness.js"

/** Successful proofs, by fingerprint, and the circumstances in which new ones are made. */
export const openProofMemory = Effect.fn("openProofMemory")(function* (project: Project) {
  const fs = yield* FileSystem
  const store = yield* Store
  const conditions = conditionsOf(project.settings)
  const harness = yield* liveHarness(project)
  const pathOf = (task: Task) => join(project.paths.runs, "proofs", `${proofKey(task, conditions, harness)}.json`)
  return {
    job: { repository: project.root, harness, conditions },
    recall: (task: Task) =>
      Effect.map(readOptional(pathOf(task)), (text): Finding | undefined => {
        const record = parseRecord(text ?? "")
        return record && { ...proven, exclusive: record.exclusive === true }
      }),
    /** A finding against the task withdraws an earlier proof. */
    record: (task: Task, { verdict, exclusive }: Finding) =>
      verdict === "ok"
        ? store.write(pathOf(task), `${JSON.stringify({ exclusive })}\n`)
        : fs.remove(pathOf(task), { force: true }),
  }
})

export type ProofMemory = Effect.Effect.Success<ReturnType<typeof openProofMemory>>
