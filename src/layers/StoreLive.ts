import { dirname } from "node:path"
import { SystemError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import writeFileAtomic from "write-file-atomic"
import { ifMissing } from "../services/files.js"
import { Busy, Store } from "../services/ports/Store.js"

/** Long enough to outlast another process that only looks at the lock. */
const MOMENT_MS = 250

const tryLock = (fd: number, shared: boolean) =>
  Effect.promise(async () => (await import("fs-native-extensions")).tryLock(fd, { shared }))

export const StoreLive = Layer.effect(
  Store,
  Effect.map(FileSystem, (fs) => {
    const makeParent = (path: string) => fs.makeDirectory(dirname(path), { recursive: true })
    const open = (path: string) => Effect.zipRight(makeParent(path), fs.open(path, { flag: "a+", mode: 0o600 }))
    return Store.of({
      write: Effect.fn("Store.write")(function* (path, content, mode) {
        yield* makeParent(path)
        yield* Effect.tryPromise({
          try: () => writeFileAtomic(path, Buffer.from(content), mode === undefined ? {} : { mode }),
          catch: (cause) =>
            new SystemError({
              reason: "Unknown",
              module: "FileSystem",
              method: "write",
              pathOrDescriptor: path,
              description: (cause as Error).message,
              cause,
            }),
        })
      }, Effect.uninterruptible),
      appender: Effect.fn("Store.appender")(function* (path) {
        const file = yield* open(path)
        const turn = yield* Effect.makeSemaphore(1)
        // A crash or a full disk can leave half a line; the next record must not be joined to it.
        let torn = false
        const { size } = yield* file.stat
        if (size > 0n) {
          const last = new Uint8Array(1)
          yield* file.seek(size - 1n, "start")
          yield* file.read(last)
          torn = last[0] !== 10
        }
        return (line, durable = true) =>
          Effect.gen(function* () {
            const bytes = Buffer.from(`${torn ? "\n" : ""}${line}\n`)
            torn = true
            yield* file.writeAll(bytes)
            torn = false
            if (durable) yield* file.sync
          }).pipe(turn.withPermits(1), Effect.uninterruptible)
      }),
      lock: Effect.fn("Store.lock")(function* (path, { activity, shared = false, waitMs = MOMENT_MS }) {
        const { fd } = yield* open(path)
        const deadline = (yield* Clock.currentTimeMillis) + waitMs
        while (!(yield* tryLock(fd, shared))) {
          if ((yield* Clock.currentTimeMillis) >= deadline) return yield* new Busy({ activity })
          yield* Effect.sleep(25)
        }
      }),
      isLocked: (path) =>
        fs.open(path, { flag: "r" }).pipe(
          Effect.flatMap(({ fd }) => tryLock(fd, true)),
          Effect.map((taken) => !taken),
          Effect.scoped,
          ifMissing(false),
        ),
    })
  }),
)
