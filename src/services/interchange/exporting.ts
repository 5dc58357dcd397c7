import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Refused } from "../../domain/interchange/Transfer.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { fixOf } from "../../domain/tasks/patch.js"
import type { Task } from "../../domain/tasks/Task.js"
import { Git } from "../ports/Git.js"
import { readTask, selectTaskIds } from "../project/readTasks.js"

export interface ExportOptions {
  readonly out: string
  readonly tasks?: ReadonlyArray<string> | undefined
}

export interface Exported {
  readonly out: string
  readonly exported: ReadonlyArray<string>
  readonly refused: ReadonlyArray<Refused>
}

/** "owner/name" by the remote `origin`, or else by the repository's folder. */
export const repositoryName = Effect.fn("repositoryName")(function* (root: string) {
  const { stdout } = yield* (yield* Git).run(root, ["config", "--get", "remote.origin.url"], { accept: [1] })
  const hosted = /^(?:\w+:\/\/[^/]+\/|[^/]+:)(?:.*\/)?([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(stdout.toString().trim())
  return hosted?.[1] ?? `local/${basename(root).replace(/[^\w.-]+/g, "-")}`
})

/** Converts each task that is whole and self-contained; `convert` gives a reason where it cannot. */
export const convertTasks = Effect.fn("convertTasks")(function* <A, E, R>(
  project: Project,
  wanted: ReadonlyArray<string> | undefined,
  convert: (task: Task, baseSha: string) => Effect.Effect<Either.Either<A, string>, E, R>,
) {
  const git = yield* Git
  const ids = yield* selectTaskIds(project, wanted)
  if (ids.length === 0)
    return yield* new InvalidRequest({ problem: "There are no tasks.", remedy: "Make some with `cortex mine`." })
  const load = Effect.fnUntraced(
    function* (id: string) {
      const task = yield* readTask(project, id)
      const [baseSha = ""] = yield* git.resolve(project.root, [task.baseSha])
      if (fixOf(task).length === 0) return Either.left("it has no fix.patch")
      return task.files.some(({ path }) => path === "precondition.sh")
        ? Either.left("it needs services (precondition.sh)")
        : Either.right({ task, baseSha })
    },
    Effect.catchTag("InvalidFile", "UnknownRevision", ({ message }) => Effect.succeed(Either.left(message))),
  )
  const converted: Array<A> = []
  const exported: Array<string> = []
  const refused: Array<Refused> = []
  for (const id of ids) {
    const loaded = yield* load(id)
    const outcome = Either.isLeft(loaded)
      ? Either.left(loaded.left)
      : yield* convert(loaded.right.task, loaded.right.baseSha)
    if (Either.isLeft(outcome)) refused.push({ name: `task ${id}`, reason: outcome.left })
    else {
      converted.push(outcome.right)
      exported.push(id)
    }
  }
  return { converted, exported, refused }
})
