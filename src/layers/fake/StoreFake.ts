import { dirname } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Busy, Store } from "../../services/ports/Store.js"

/** Writes through FileSystem, and keeps its locks in memory. A lock that is held is refused at once unless the caller waits for ever. */
export const StoreFake = Layer.effect(
  Store,
  Effect.map(FileSystem, (fs) => {
    const holders = new Map<string, Array<{ shared: boolean }>>()
    const makeParent = (path: string) => fs.makeDirectory(dirname(path), { recursive: true })
    const append = (path: string, text: string) => fs.writeFileString(path, text, { flag: "a", mode: 0o600 })
    const touch = (path: string) => Effect.zipRight(makeParent(path), append(path, ""))
    return Store.of({
      write: (path, content, mode) =>
        Effect.zipRight(makeParent(path), fs.writeFile(path, Buffer.from(content), { mode })),
      appender: Effect.fnUntraced(function* (path) {
        yield* touch(path)
        return (line) =>
          Effect.flatMap(fs.readFile(path), (bytes) =>
            append(path, `${(bytes.at(-1) ?? 10) === 10 ? "" : "\n"}${line}\n`),
          ).pipe(Effect.uninterruptible)
      }),
      lock: Effect.fnUntraced(function* (path, { activity, shared = false, waitMs }) {
        yield* touch(path)
        const holder = { shared }
        const take = Effect.acquireRelease(
          Effect.sync(() => {
            const others = holders.get(path) ?? []
            return others.every((other) => shared && other.shared) && holders.set(path, [...others, holder])
          }),
          () => Effect.sync(() => holders.set(path, holders.get(path)?.filter((other) => other !== holder) ?? [])),
        )
        while (!(yield* take)) yield* waitMs === Infinity ? Effect.yieldNow() : new Busy({ activity })
      }),
      isLocked: (path) => Effect.sync(() => holders.get(path)?.some(({ shared }) => !shared) ?? false),
    })
  }),
)
