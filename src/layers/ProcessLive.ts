import { spawn } from "node:child_process"
import { accessSync, closeSync, constants, openSync, statSync } from "node:fs"
import { delimiter, resolve } from "node:path"
import { createInterface } from "node:readline"
import type { Readable } from "node:stream"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Host } from "../services/ports/Host.js"
import { type Command, type Exit, type Output, Process } from "../services/ports/Process.js"
import { type Child, makeStarter } from "./children.js"
import { descendants, signalProcess } from "./processTable.js"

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

const neverStarted = (reason: string): Output => ({
  exit: { _tag: "NotStarted", reason },
  stdout: Buffer.alloc(0),
  stderr: Buffer.alloc(0),
  truncated: { stdout: false, stderr: false },
  millis: 0,
})

/** A line longer than `limit` ends the conversation, unread. */
const converse = ({ stdin, stdout }: Child, reply: NonNullable<Command["reply"]>, limit: number, stop: () => void) => {
  const lines = createInterface({ input: stdout, crlfDelay: Infinity })
  let pending = 0
  const finish = () => {
    if (stdin.writableEnded) return
    lines.close()
    stdout.resume()
    stdin.end()
    stop()
  }
  lines.on("line", (line) => {
    if (stdin.writableEnded) return
    pending = 0
    const answer = reply(line)
    if (answer === undefined) finish()
    else stdin.write(answer)
  })
  stdout.on("data", (chunk: Buffer) => {
    pending += chunk.length - chunk.lastIndexOf(10) - 1
    if (pending > limit) finish()
  })
}

const run = (start: (command: Command) => Child | Error, command: Command) =>
  Effect.async<Output>((resume) => {
    const started = performance.now()
    const child = start(command)
    if (child instanceof Error) return resume(Effect.succeed(neverStarted(child.message)))
    const limit = command.maxOutputBytes ?? 16 * 2 ** 20
    const stdout = collect(child.stdout, limit)
    const stderr = collect(child.stderr, limit)

    let exit: Exit | undefined
    const timers: Array<NodeJS.Timeout> = []
    const signalGroup = (signal: NodeJS.Signals) => {
      if (child.pid !== undefined) signalProcess(-child.pid, signal)
    }
    const stop = () => {
      const signal = command.stopSignal ?? "SIGTERM"
      if (command.supervisors === undefined || child.pid === undefined) signalGroup(signal)
      else for (const pid of descendants(child.pid, command.supervisors)) signalProcess(pid, signal)
      timers.push(setTimeout(() => signalGroup("SIGKILL"), GRACE_MS))
    }
    child.stdin.on("error", () => {})
    if (command.reply === undefined) child.stdin.end(command.stdin)
    else {
      child.stdin.write(command.stdin ?? "")
      converse(child, command.reply, limit, stop)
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

const starter = Effect.acquireRelease(Effect.sync(makeStarter), ({ close }) => Effect.sync(close))

export const ProcessLive = Layer.scoped(
  Process,
  Effect.zipWith(Host, starter, (host, { start }) => ({
    run: (command) => run(start, command),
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
