import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Harness } from "../../domain/experiment/Harness.js"
import { sha256 } from "../../domain/files/digest.js"
import { keys, MAX_INPUT_BYTES, type Order } from "../../domain/queue/messages.js"
import { Task } from "../../domain/tasks/Task.js"
import { Git } from "../../services/ports/Git.js"
import { Store } from "../../services/ports/Store.js"
import type { Connection } from "./connection.js"
import { download } from "./transfer.js"

/** The server no longer has an input. The coordinator sends it again. */
export class InputMissing extends Schema.TaggedError<InputMissing>()("InputMissing", {}) {}

export class InputDamaged extends Schema.TaggedError<InputDamaged>()("InputDamaged", { hash: Schema.String }) {
  override get message() {
    return `The input ${this.hash} arrived damaged, and was removed from the queue.`
  }
  get remedy() {
    return "Run the command again, which sends it afresh. If this recurs, find out who else writes to the server."
  }
}

/**
 * Gives a function that fetches and verifies an order's inputs, each once. Commits go into one repository,
 * which the workers of a machine share and the last of them removes.
 */
export const inputReceiver = Effect.fnUntraced(function* (connection: Connection, sandboxRoot: string) {
  const { ask } = connection
  const [fs, git, store] = [yield* FileSystem, yield* Git, yield* Store]
  const folder = join(sandboxRoot, "inputs")
  const inUse = `${folder}.lock`
  yield* Effect.addFinalizer(() =>
    store
      .lock(inUse, { activity: "a worker", waitMs: 0 })
      .pipe(Effect.zipRight(fs.remove(folder, { recursive: true, force: true })), Effect.scoped, Effect.ignore),
  )
  yield* store.lock(inUse, { activity: "a worker that is stopping", shared: true, waitMs: Infinity })

  const damaged = (hash: string) =>
    Effect.zipRight(
      ask((redis) => redis.del(keys.input(hash))),
      new InputDamaged({ hash }),
    )
  const fetchInput = Effect.fnUntraced(function* (hash: string) {
    const length = yield* ask((redis) => redis.strlen(keys.input(hash)))
    if (length > MAX_INPUT_BYTES) return yield* damaged(hash)
    return (yield* download(connection, keys.input(hash), length)) ?? (yield* new InputMissing())
  })

  const receiveValue = <A, I>(schema: Schema.Schema<A, I>) =>
    Effect.fnUntraced(function* (hash: string) {
      const bytes = yield* fetchInput(hash)
      if (sha256(bytes) !== hash) return yield* damaged(hash)
      return yield* Effect.orElse(Schema.decodeUnknown(Schema.parseJson(schema))(bytes.toString()), () => damaged(hash))
    })

  const receiveCommit = Effect.fnUntraced(function* (commit: string) {
    const format = commit.length === 40 ? "sha1" : "sha256"
    const repository = join(folder, format)
    const gitFolder = join(repository, ".git")
    const received = join(gitFolder, "received", commit)
    yield* store.lock(`${repository}.lock`, { activity: "a download", waitMs: Infinity })
    if (yield* fs.exists(received)) return repository
    const init = ["init", "-q", "--template=", `--object-format=${format}`]
    // Not a bare one, which git refuses to enter under safe.bareRepository.
    yield* git.run(folder, [...init, repository])
    // Submodules are looked for under modules/, and their commits arrive in the same pack.
    const modules = join(gitFolder, "modules", "all")
    yield* git.run(folder, [...init, "--bare", modules])
    yield* store.write(join(modules, "objects/info/alternates"), "../../../objects\n")
    const pack = yield* fetchInput(commit)
    // Git names each object by its content, so a tree that is whole is the right one.
    yield* git.run(repository, ["index-pack", "--stdin"], { stdin: pack }).pipe(
      Effect.zipRight(git.run(repository, ["rev-list", "--objects", "--quiet", `${commit}^{tree}`])),
      Effect.catchIf(
        ({ detail }) => !/No space left/.test(detail),
        () => damaged(commit),
      ),
    )
    yield* (yield* store.appender(join(gitFolder, "shallow")))(commit)
    yield* store.write(received, "")
    return repository
  }, Effect.scoped)

  const oneAtATime = yield* Effect.makeSemaphore(1)
  const once = <A, E>(receive: (hash: string) => Effect.Effect<A, E>) => {
    const held = new Map<string, A>()
    const obtain = (hash: string, otherwise: Effect.Effect<A, E>) =>
      Effect.suspend(() => Effect.orElse(Effect.fromNullable(held.get(hash)), () => otherwise))
    return (hash: string) =>
      obtain(
        hash,
        oneAtATime.withPermits(1)(
          obtain(
            hash,
            Effect.tap(receive(hash), (value) => held.set(hash, value)),
          ),
        ),
      )
  }
  const [repositoryOf, taskOf, harnessOf] = [once(receiveCommit), once(receiveValue(Task)), once(receiveValue(Harness))]

  return Effect.fnUntraced(function* (order: Order) {
    return {
      repository: yield* repositoryOf(order.commit),
      task: { ...(yield* taskOf(order.task)), baseSha: order.commit },
      harness: yield* harnessOf(order.harness),
    }
  })
})
