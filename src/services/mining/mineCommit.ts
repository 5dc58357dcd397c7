import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { textFile } from "../../domain/files/Bundle.js"
import type { Candidate } from "../../domain/mining/history.js"
import { writePrompt } from "../../domain/mining/prompt.js"
import { type Skip, skip } from "../../domain/mining/Skip.js"
import { proven } from "../../domain/preflight/Finding.js"
import type { Project } from "../../domain/Project.js"
import { knownSecrets, maskSecrets } from "../../domain/secrets/mask.js"
import type { RunnerName } from "../../domain/tasks/Expectations.js"
import { fixIdentity } from "../../domain/tasks/patch.js"
import { Host } from "../ports/Host.js"
import { note } from "../ports/Progress.js"
import type { ProofMemory } from "../preflight/proofMemory.js"
import { proveTasks } from "../preflight/proveTasks.js"
import { createTask } from "../tasks/createTask.js"
import type { Describer } from "./describer.js"
import { findWay, type WayOptions } from "./findWay.js"
import { readCommit } from "./readCommit.js"

export interface Mined {
  readonly id: string
  readonly commit: string
  readonly title: string
  readonly runner: RunnerName
  readonly graded_by: "report" | "exit status"
  readonly fail_to_pass: number
  readonly pass_to_pass: number
  /** False when the task runs on the tools on PATH. */
  readonly installs: boolean
}

export interface MiningContext extends WayOptions {
  readonly memory: ProofMemory
  readonly command: string | undefined
  readonly describer: Describer | undefined
  /** The `fixIdentity` of every task so far, so that a cherry-picked fix is mined once. */
  readonly fixes: Set<string>
}

const skipped = (why: Skip): Either.Either<Mined, Skip> => Either.left(why)

/** Turns one candidate into a proven task on disk, or says why it gives none. */
export const mineCommit = Effect.fn("mineCommit")(function* (
  project: Project,
  candidate: Candidate,
  context: MiningContext,
) {
  const { memory, describer, fixes } = context
  const read = yield* readCommit(project, candidate, context.command)
  if (Either.isLeft(read)) return skipped(read.left)
  const prospect = read.right
  const identity = fixIdentity(prospect.change.fix)
  if (fixes.has(identity)) return skipped(skip("duplicate"))

  const tried = yield* findWay(memory, prospect, context)
  if (Either.isLeft(tried)) return skipped(tried.left)
  const { task, way, failToPass, passToPass, steady } = tried.right
  if (!steady) yield* note(`${task.id} goes through a full preflight, since its runs so far do not prove it`)
  const [finding = proven] = steady ? [] : yield* proveTasks(project, [task], { parallel: 1 })
  if (finding.verdict !== "ok")
    return skipped(skip(finding.verdict === "skipped" ? "cannot_run" : "unproven", finding.reason))

  const messages = describer ? [yield* describer.describe(prospect)] : candidate.messages
  const secrets = knownSecrets((yield* Host).env)
  const written = writePrompt({
    ...prospect,
    messages: messages.map((message) => maskSecrets(message, secrets)),
    failing: failToPass,
  })
  if (Either.isLeft(written)) return skipped(written.left)
  if (fixes.has(identity)) return skipped(skip("duplicate"))
  fixes.add(identity)

  const { title, prompt } = written.right
  const commit = candidate.commit.sha
  const author = describer ? "the agent" : "the commit message and the tests"
  yield* memory.record(task, finding)
  const { id } = yield* createTask(project, {
    title,
    baseSha: task.baseSha,
    fields: { mined_from: commit, setup: way.install ? undefined : "none", exclusive: finding.exclusive || undefined },
    files: [
      ...task.files.filter((file) => file.path !== "task.yaml"),
      textFile("prompt.txt", `${prompt}\n`),
      textFile("notes.md", `Mined from ${commit}. The prompt comes from ${author}.\n`),
    ],
  })
  return Either.right<Mined>({
    id,
    commit,
    title,
    runner: way.runner.name,
    graded_by: failToPass.length > 0 ? "report" : "exit status",
    fail_to_pass: failToPass.length,
    pass_to_pass: passToPass.length,
    installs: way.install,
  })
})
