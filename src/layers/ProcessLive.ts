import { spawn } from "node:child_process"
import { accessSync, closeSync, constants, openSync, statSync } from "node:fs"
import { delimiter, resolve } from "node:path"
import type { Readable } from "node:stream"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Host } from "../services/ports/Host.js"
import { type Command, type Exit, type Output, Process } from "../services/ports/Process.js"

const GRACE_MS = 2000
const DRAIN_MS = 1000

/** Keeps the first and last halves of the limit, since a run's result comes at its end. */
const collect = (stream: Readable, limit: number) => {
  const head: Array<Buffer> = []
  const tail: Array<Buffer> = []
  let headBytes = 0
  let tailBytes = 0
  let total = 0
  stream.on("data", (chunk: Buffer) => {
    total += chunk.length
    const first = chunk.subarray(0, Math.ceil(limit / 2) - headBytes)
    if (first.length > 0) head.push(first)
    headBytes += first.length
    tail.push(chunk.subarray(first.length))
    tailBytes += chunk.length - first.length
    while (tail.length > 1 && tailBytes - (tail[0]?.length ?? 0) >= limit - headBytes)
      tailBytes -= tail.shift()?.length ?? 0
  })
  return {
    truncated: () => total > limit,
    bytes: () => Buffer.concat([...head, Buffer.concat(tail).subarray(Math.max(0, tailBytes - (limit - headBytes)))]),
  }
}

const run = (command: Command) =>
  Effect.async<Output>((resume) => {
    const started = performance.now()
    const [program = "", ...args] = command.argv
    const child = spawn(program, args, { cwd: command.cwd, env: command.env, detached: true })
    const stdout = collect(child.stdout, command.maxOutputBytes ?? 16 * 2 ** 20)
    const stderr = collect(child.stderr, command.maxOutputBytes ?? 16 * 2 ** 20)
    child.stdin.on("error", () => {}).end(command.stdin)

    let exit: Exit | undefined
    const timers: Array<NodeJS.Timeout> = []
    const signalGroup = (signal: NodeJS.Signals) => {
      try {
        if (child.pid !== undefined) process.kill(-child.pid, signal)
      } catch {
        // The group has already gone.
      }
    }
    const stop = () => {
      signalGroup("SIGTERM")
      timers.push(setTimeout(() => signalGroup("SIGKILL"), GRACE_MS))
    }
    timers.push(
      setTimeout(() => {
        exit ??= { _tag: "TimedOut" }
        stop()
      }, command.timeoutMs ?? 600_000),
    )
    child.on("error", (error) => (exit ??= { _tag: "NotStarted", reason: error.message }))
    child.on("exit", (code, signal) => {
      exit ??= code === null ? { _tag: "Signalled", signal: String(signal) } : { _tag: "Exited", code }
      signalGroup("SIGKILL")
      // A descendant that left the group may hold the pipes open.
      timers.push(
        setTimeout(() => setImmediate(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy())), DRAIN_MS),
      )
    })
    const closed = new Promise<void>((done) =>
      child.on("close", () => {
        timers.forEach(clearTimeout)
        done()
        resume(
          Effect.succeed({
            exit: exit ?? { _tag: "NotStarted", reason: "unknown" },
            stdout: stdout.bytes(),
            stderr: stderr.bytes(),
            truncated: { stdout: stdout.truncated(), stderr: stderr.truncated() },
            millis: performance.now() - started,
          }),
        )
      }),
    )
    return Effect.promise(() => (stop(), closed))
  })

const isExecutable = (path: string) => {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

export const ProcessLive = Layer.effect(
  Process,
  Effect.map(Host, (host) => ({
    run,
    which: (name) =>
      Effect.sync(() =>
        (name.includes("/") ? [""] : (host.env.PATH ?? "").split(delimiter).filter(Boolean))
          .map((folder) => resolve(host.cwd, folder, name))
          .find(isExecutable),
      ),
    detach: ({ argv: [program = "", ...args], cwd, env }, log) =>
      Effect.sync(() => {
        const output = openSync(log, "a")
        const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", output, output] })
        closeSync(output)
        child.unref()
        return child.pid ?? 0
      }),
  })),
)
