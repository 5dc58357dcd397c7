// Runs one program as one process on a fake disk, and strikes one of its port calls.
import { FileSystem } from "@effect/platform/FileSystem"
import { SystemError } from "@effect/platform/Error"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Random from "effect/Random"
import { ExecutorLocal } from "../../src/layers/ExecutorLocal.js"
import { FileSystemFake, PortsFake } from "../../src/layers/fake/index.js"
import { outputOf } from "../../src/layers/fake/ProcessFake.js"
import { Agent, AgentUnavailable } from "../../src/services/ports/Agent.js"
import { Git, GitFailed } from "../../src/services/ports/Git.js"
import { Process } from "../../src/services/ports/Process.js"
import { Store } from "../../src/services/ports/Store.js"
import { Trees } from "../../src/services/ports/Trees.js"
import { Workspace, WorkspaceFailed } from "../../src/services/ports/Workspace.js"
import { openProject } from "../../src/services/project/openProject.js"
import { withPlumbing } from "./git.js"

export const NOW = Date.UTC(2030, 0, 15, 12)

/** Time stands still, waits only give way and deadlines never come, so a run can be repeated call for call. */
const stillClock = Object.assign(Object.create(Clock.make()), {
  unsafeCurrentTimeMillis: () => NOW,
  currentTimeMillis: Effect.succeed(NOW),
  sleep: (duration) => (Duration.lessThan(duration, "1 minute") ? Effect.yieldNow() : Effect.never),
})

/** Every folder, then every file's text by path, oldest first. */
const dump = (fs) =>
  Effect.gen(function* () {
    const files = []
    for (const name of yield* fs.readDirectory("/", { recursive: true })) {
      const { type, mtime } = yield* fs.stat(`/${name}`)
      if (type === "File") files.push([`/${name}`, yield* fs.readFileString(`/${name}`), mtime.value])
      else files.push([`/${name}/`, "", 0])
    }
    return Object.fromEntries(files.toSorted((left, right) => left[2] - right[2]))
  })

/** The fake disk's times are a counter, by which every transcript would be too old to harvest. */
const withRecentTimes = (fs) => ({
  ...fs,
  stat: (path) =>
    Effect.map(fs.stat(path), (info) => ({
      ...info,
      mtime: Option.map(info.mtime, (time) => new Date(NOW + Number(time))),
    })),
})

/** How each port reports trouble. */
const failureOf = ({ name, args }, whole) => {
  if (name === "Agent.run") return Effect.map(whole, (report) => ({ ...report, ending: "infrastructure", exitCode: 1 }))
  if (name === "Agent.identify") return new AgentUnavailable({ agent: "fake", problem: "injected", remedy: "Retry." })
  if (name.startsWith("Git.")) return new GitFailed({ command: name, detail: "injected" })
  if (name.endsWith(".run"))
    return Effect.succeed({ ...outputOf(undefined), exit: { _tag: "NotStarted", reason: "spawn EAGAIN" } })
  if (/^Workspace.*(?<!Scratch)$/.test(name))
    return new WorkspaceFailed({ step: "storage", detail: "injected", remedy: "Retry." })
  return Effect.fail(
    new SystemError({
      reason: "Unknown",
      module: "FileSystem",
      method: name,
      pathOrDescriptor: String(args[0]),
      description: "injected",
      cause: { code: "EIO" },
    }),
  )
}

/** Store.write is atomic; these are not. */
const canTear = ({ name }) => /^FileSystem\.writeFile|^Store\.appender\.line$/.test(name)

export const kindsFor = (call) => [
  "crash",
  "interrupt",
  ...(call.name === "Process.which" ? [] : ["fail"]),
  ...(canTear(call) ? ["tear, then crash", "tear, then fail"] : []),
]

const tear = (fs, { name, args, opened }) => {
  const [path, content, options] = name.startsWith("Store") ? [opened[0], args[0], { flag: "a" }] : args
  const bytes = Buffer.from(content)
  return Effect.ignore(fs.writeFile(path, bytes.subarray(0, bytes.length >> 1), options))
}

/** Passes every effect of a port through `around`, and those of the handles that it gives out. */
const intercepted = (value, name, around, opened = []) => {
  const watch = (effect, args) =>
    Effect.map(around({ name, args, opened }, effect), (result) => {
      if (Predicate.isFunction(result)) return intercepted(result, `${name}.line`, around, args)
      return Predicate.hasProperty(result, "open") || Predicate.hasProperty(result, "scratch")
        ? intercepted(result, name, around)
        : result
    })
  if (Effect.isEffect(value)) return name.endsWith(".stream") ? value : watch(value, [])
  if (Predicate.isFunction(value)) return name.endsWith(".stream") ? value : (...args) => watch(value(...args), args)
  if (!Predicate.isRecord(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, intercepted(inner, `${name}.${key}`, around)]),
  )
}

const Finished = Context.GenericTag("Finished")
let attempts = 0

/** Notes each attempt that comes back to the engine, and gives it a number of seconds that no other has. */
export const watching = (perform) => (slot, key) =>
  Effect.zipWith(Finished, perform(slot, key), (finished, attempt) => {
    finished.push(++attempts)
    return { ...attempt, result: { ...attempt.result, secs: attempts } }
  })

/**
 * `fault` is `{ step, kind }`. After a crash, `disk` is as it was at that instant, so no finalizer counts. `finished`
 * holds the number of each attempt that had come back.
 */
export const runProcess = (world, disk, program, fault) =>
  Effect.gen(function* () {
    const fs = Context.get(yield* Layer.build(FileSystemFake(disk)), FileSystem)
    const fakes = yield* Layer.build(PortsFake(world)).pipe(Effect.provideService(FileSystem, fs))
    const ports = Context.add(fakes, Git, withPlumbing(world, fs))
    const [calls, finished] = [[], []]
    let fiber, crashed

    const interrupt = Effect.suspend(() => Fiber.interruptFork(fiber)).pipe(Effect.zipRight(Effect.yieldNow()))
    const around = (call, effect) =>
      Effect.suspend(() => {
        if (calls.push(call) - 1 !== fault?.step) return effect
        return Effect.gen(function* () {
          if (fault.kind.startsWith("tear")) yield* tear(fs, call)
          if (fault.kind.endsWith("fail")) return yield* failureOf(call, effect)
          if (fault.kind.endsWith("crash")) crashed = { disk: Effect.runSync(dump(fs)), finished: [...finished] }
          return yield* Effect.zipRight(interrupt, effect)
        })
      })
    const struck = Object.entries({ Store, Trees, Process, Git, Workspace, Agent }).reduce(
      (context, [name, tag]) => Context.add(context, tag, intercepted(Context.get(ports, tag), name, around)),
      Context.add(ports, FileSystem, intercepted(withRecentTimes(fs), "FileSystem", around)),
    )
    const executor = yield* Effect.provide(Layer.build(ExecutorLocal), struck)

    fiber = yield* Effect.yieldNow().pipe(
      Effect.zipRight(Effect.flatMap(openProject(), program)),
      Effect.provide(Context.add(Context.merge(struck, executor), Finished, finished)),
      Effect.withClock(stillClock),
      Effect.withRandom(Random.make(1)),
      Effect.fork,
    )
    const exit = yield* Fiber.await(fiber)
    if (crashed) return { exit, calls, held: [], workspaces: [], ...crashed }
    const locks = calls.filter(({ name }) => name === "Store.lock").map(({ args }) => args[0])
    return {
      exit,
      calls,
      finished,
      disk: yield* dump(fs),
      held: yield* Effect.filter(locks, Context.get(ports, Store).isLocked),
      workspaces: yield* Effect.orElseSucceed(fs.readDirectory("/tmp"), () => []),
    }
  }).pipe(Effect.scoped, Effect.withTracerEnabled(false), Effect.runPromise)
