import { randomBytes } from "node:crypto"
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import { Process } from "../../services/ports/Process.js"
import { type Cleaned } from "../../services/ports/Workspace.js"
import { endStrays } from "../processTable.js"
import { inspect, onDisk, realPath, removeTree, walk } from "./disk.js"
import { storageRoot } from "./storageRoot.js"

/** Systems delete old temporary files one by one, from three days on, which would leave a snapshot with holes. */
const MAX_TEMPORARY_AGE_MS = 2 * 86_400_000

const locks = Effect.promise(() => import("fs-native-extensions"))

/** Gives a descriptor that holds the lock on a folder, or nothing while another holds it. Death releases it. */
const tryLock = (folder: string, shared: boolean) =>
  Effect.flatMap(locks, (native) =>
    onDisk(() => {
      const fd = fs.openSync(`${folder}.lock`, "a+", 0o600)
      // Whoever removes a folder removes its lock file too.
      if (native.tryLock(fd, { shared }) && fs.fstatSync(fd).nlink > 0) return fd
      fs.closeSync(fd)
      return undefined
    }),
  )

/** Whether the lock was taken, until the scope closes. */
const hold = (folder: string, shared: boolean) =>
  Effect.acquireRelease(tryLock(folder, shared), (fd) => Effect.sync(() => fd === undefined || fs.closeSync(fd))).pipe(
    Effect.map((fd) => fd !== undefined),
  )

/** Only folders with names like ours are ever removed. */
const entriesOf = (folder: string): ReadonlyArray<string> =>
  [...new Set(fs.readdirSync(folder).flatMap((name) => /^[a-z]+-[0-9a-f]{16}(?=(?:\.lock)?$)/.exec(name) ?? []))].map(
    (name) => join(folder, name),
  )

const sizeOf = (entry: string): number => {
  const record = join(entry, "bytes")
  return fs.existsSync(record) ? Number(fs.readFileSync(record, "utf8")) : 0
}

/** Removes folders in batches, in another process, until the scope closes. */
const startJanitor = Effect.gen(function* () {
  const child = yield* Process
  const queue = yield* Queue.unbounded<string>()
  const script = 'chmod -R u+rwX "$@"; rm -rf "$@"'
  yield* Effect.gen(function* () {
    const first = yield* Queue.take(queue)
    yield* Effect.sleep("500 millis")
    const folders = [first, ...(yield* Queue.takeUpTo(queue, 500))]
    yield* child.run({ argv: ["/bin/sh", "-c", script, "sh", ...folders], cwd: "/", env: { PATH: process.env.PATH } })
  }).pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)
  return (folder: string) => Queue.offer(queue, folder)
})

export type Storage = Effect.Effect.Success<ReturnType<typeof openStorage>>

/**
 * The sandbox root. `snapshots` holds immutable folders named by their content; `workspaces` holds one folder for each
 * running Cortex. Each is locked while in use, so any process may remove the rest at any time.
 */
export const openStorage = Effect.fn("openStorage")(function* (wanted: string, temp: string) {
  const root = yield* storageRoot(wanted)
  const [snapshots, workspaces] = [join(root, "snapshots"), join(root, "workspaces")]
  const freshName = (kind: string) => `${kind}-${randomBytes(8).toString("hex")}`

  let session: string
  do session = join(workspaces, freshName("run"))
  while (!(yield* hold(session, false)))
  const own = session
  yield* Effect.acquireRelease(
    onDisk(() => fs.mkdirSync(own)),
    () => Effect.ignore(onDisk(() => [own, `${own}.lock`].forEach((path) => removeTree(path)))),
  )

  const freshFolder = onDisk(() => {
    const folder = join(own, freshName("box"))
    fs.mkdirSync(folder)
    return folder
  })
  const temporary = Effect.acquireRelease(freshFolder, (folder) => Effect.ignore(onDisk(() => removeTree(folder))))
  const removeSoon = yield* startJanitor

  /** False when it is in use. The folder leaves its name in one step, so a crash cannot leave half of it there. */
  const discard = (entry: string) =>
    Effect.gen(function* () {
      if (!(yield* hold(entry, false))) return false
      const bin = yield* temporary
      yield* onDisk(() => {
        if (dirname(entry) === workspaces) endStrays(entry)
        if (fs.existsSync(entry)) fs.renameSync(entry, join(bin, "old"))
        fs.unlinkSync(`${entry}.lock`)
      })
      return true
    }).pipe(Effect.scoped)

  const othersWorkspaces = onDisk(() => entriesOf(workspaces).filter((entry) => entry !== own))
  const cached = onDisk(() =>
    entriesOf(snapshots).map((entry) => ({
      entry,
      bytes: sizeOf(entry),
      builtMs: inspect(join(entry, "bytes"))?.mtimeMs,
      usedMs: inspect(`${entry}.lock`)?.mtimeMs ?? 0,
    })),
  )

  /** A snapshot never changes, so its size is read once, however many are built after it. */
  const sizes = new Map<string, number>()
  const knownBytes = onDisk(() =>
    entriesOf(snapshots).reduce((sum, entry) => {
      const bytes = sizes.get(entry) || sizeOf(entry)
      sizes.set(entry, bytes)
      return sum + bytes
    }, 0),
  )

  const abandoned = (yield* Effect.filter(yield* othersWorkspaces, discard)).length
  if (["/tmp", "/var/tmp", temp].some((folder) => root.startsWith(`${realPath(folder)}/`))) {
    for (const { entry, builtMs = Date.now() } of yield* cached)
      if (Date.now() - builtMs > MAX_TEMPORARY_AGE_MS) yield* discard(entry)
  }

  /** The folder of a finished snapshot, held until the scope closes. */
  const find = Effect.fnUntraced(function* (name: string) {
    const entry = join(snapshots, name)
    if (!fs.existsSync(entry) || !(yield* hold(entry, true)) || !fs.existsSync(entry)) return undefined
    yield* onDisk(() => fs.utimesSync(`${entry}.lock`, new Date(), new Date()))
    return entry
  })

  /** Turns a folder of this session into a snapshot, unless an equal one is there. */
  const publish = (draft: string, name: string) =>
    onDisk(() => {
      let bytes = 0
      walk(draft, (_, stats) => void (bytes += stats.blocks * 512))
      fs.writeFileSync(join(draft, "bytes"), String(bytes))
      if (!fs.existsSync(join(snapshots, name))) fs.renameSync(draft, join(snapshots, name))
    })

  return {
    root,
    temporary,
    /** For what no later command can see, so that none need wait for its removal. */
    lingering: Effect.acquireRelease(freshFolder, removeSoon),
    find,
    /**
     * The first of the named snapshots that exists. Otherwise `build` fills an empty folder and says which of them that
     * is. One process builds while the others wait.
     */
    obtain: Effect.fnUntraced(function* <E, R>(
      names: readonly [string, ...Array<string>],
      build: (draft: string) => Effect.Effect<string | void, E, R | Scope.Scope>,
    ) {
      const [first] = names
      for (let built = false, waits = 0; ;) {
        for (const name of names) {
          const entry = yield* find(name)
          if (entry !== undefined) return { entry, built }
        }
        built = yield* Effect.gen(function* () {
          if (!(yield* hold(join(snapshots, first), false))) return false
          if (names.some((name) => fs.existsSync(join(snapshots, name)))) return false
          const draft = yield* temporary
          yield* publish(draft, (yield* build(draft)) ?? first)
          return true
        }).pipe(Effect.scoped)
        if (!built) yield* Effect.sleep(Math.min(50, ++waits))
      }
    }),
    /** Removes the snapshots that were used longest ago, until the rest fit or are in use. */
    trim: Effect.fnUntraced(function* (maxBytes: number) {
      if ((yield* knownBytes) <= maxBytes) return
      const all = (yield* cached).toSorted((left, right) => left.usedMs - right.usedMs)
      let total = all.reduce((sum, { bytes }) => sum + bytes, 0)
      for (const { entry, bytes } of all) if (total > maxBytes && (yield* discard(entry))) total -= bytes
    }),
    clean: Effect.gen(function* () {
      const all = yield* cached
      const removed = yield* Effect.filter(all, ({ entry }) => discard(entry))
      const running = yield* othersWorkspaces
      const ended = yield* Effect.filter(running, discard)
      return {
        snapshots: removed.filter(({ builtMs }) => builtMs !== undefined).length,
        workspaces: abandoned + ended.length,
        bytes: removed.reduce((sum, { bytes }) => sum + bytes, 0),
        inUse: all.length - removed.length + running.length - ended.length,
      } satisfies Cleaned
    }),
  }
})
