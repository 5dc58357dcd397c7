import { delimiter } from "node:path"
import * as Cache from "effect/Cache"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Harness } from "../../domain/experiment/Harness.js"
import type { RolloutJob } from "../../domain/experiment/Job.js"
import { sha256 } from "../../domain/files/digest.js"
import { parseTree, SUBMODULE } from "../../domain/files/gitTree.js"
import { keys, MAX_INPUT_BYTES } from "../../domain/queue/messages.js"
import { LimitExceeded } from "../../domain/Refusal.js"
import { Task } from "../../domain/tasks/Task.js"
import { Git } from "../../services/ports/Git.js"
import { listCommit, readSource } from "../workspace/source.js"
import type { Connection } from "./connection.js"
import { upload } from "./transfer.js"

const KEPT_SECONDS = 24 * 3600

/** One commit and its submodules' commits, with their files and none of their history. */
const packCommit = Effect.fn("packCommit")(function* (repository: string, commit: string) {
  const git = yield* Git
  const { stores } = yield* listCommit(yield* readSource(repository), commit)
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.map((store) => JSON.stringify(store)).join(delimiter) }
  const commits = [commit]
  for (const parent of commits) {
    for (const { id, mode } of parseTree(
      (yield* git.run(repository, ["ls-tree", "-rz", "--full-tree", parent], { env })).stdout,
      "latin1",
    )) {
      if (mode === SUBMODULE && (yield* git.run(repository, ["cat-file", "-e", id], { env, accept: [1] })).code === 0)
        commits.push(id)
    }
  }
  const objects = yield* git.run(repository, ["rev-list", "--objects", "--no-walk", ...commits], { env })
  return (yield* git.run(repository, ["pack-objects", "--stdout", "-q"], { env, stdin: objects.stdout })).stdout
})

/** Gives a function that puts a job's inputs on the server, unless they are there, and names them by hash. */
export const inputSender = Effect.fnUntraced(function* (connection: Connection) {
  const git = yield* Git
  const oneAtATime = yield* Effect.makeSemaphore(1)
  const commits = yield* Cache.make({
    capacity: 100_000,
    timeToLive: "1 day",
    lookup: ({ repository, revision }: { repository: string; revision: string }) =>
      Effect.map(git.resolve(repository, [revision]), ([id = ""]) => id),
  })

  const send = <E>(subject: string, hash: string, content: Effect.Effect<Buffer, E>) => {
    const absent = Effect.map(
      connection.ask((redis) => redis.expire(keys.input(hash), KEPT_SECONDS)),
      (renewed) => renewed === 0,
    )
    const transfer = Effect.gen(function* () {
      const bytes = yield* content
      if (bytes.length > MAX_INPUT_BYTES)
        return yield* new LimitExceeded({
          subject,
          limit: "256 MiB for the queue",
          remedy: "Run this task without --queue.",
        })
      yield* upload(connection, keys.input(hash), bytes, KEPT_SECONDS)
    })
    return transfer.pipe(
      Effect.whenEffect(absent),
      oneAtATime.withPermits(1),
      Effect.whenEffect(absent),
      Effect.as(hash),
    )
  }

  const hashes = new WeakMap<object, string>()
  const sendValue = <A extends object, I>(subject: string, schema: Schema.Schema<A, I>, value: A) => {
    const encode = () => Buffer.from(JSON.stringify(Schema.encodeSync(schema)(value)))
    const hash = hashes.get(value) ?? sha256(encode())
    hashes.set(value, hash)
    return send(subject, hash, Effect.sync(encode))
  }

  return Effect.fnUntraced(function* ({ harness, repository, task }: RolloutJob) {
    const commit = yield* commits.get(Data.struct({ repository, revision: task.baseSha }))
    return {
      repository,
      commit: yield* send(
        `The starting tree of task ${task.id}`,
        commit,
        Effect.provideService(packCommit(repository, commit), Git, git),
      ),
      task: yield* sendValue(`Task ${task.id}`, Task, task),
      harness: yield* sendValue("The harness", Harness, harness),
    }
  })
})
