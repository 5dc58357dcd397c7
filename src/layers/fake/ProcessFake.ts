import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Command, type Output, Process } from "../../services/ports/Process.js"

export interface FakeExit {
  readonly code?: number
  readonly stdout?: string
  readonly stderr?: string
}

/** Scripted programs by name. Any other cannot be started. */
export type FakePrograms = Readonly<Record<string, (command: Command) => FakeExit>>

export const outputOf = (ended: FakeExit | undefined): Output => ({
  exit:
    ended === undefined ? { _tag: "NotStarted", reason: "no such program" } : { _tag: "Exited", code: ended.code ?? 0 },
  stdout: Buffer.from(ended?.stdout ?? ""),
  stderr: Buffer.from(ended?.stderr ?? ""),
  truncated: { stdout: false, stderr: false },
  millis: 0,
})

export const ProcessFake = (programs: FakePrograms = {}) => {
  const run = (command: Command) => Effect.sync(() => outputOf(programs[command.argv[0] ?? ""]?.(command)))
  return Layer.succeed(Process, {
    run,
    which: (name) => Effect.succeed(Object.hasOwn(programs, name) ? `/usr/bin/${name}` : undefined),
    detach: (command) => Effect.as(run(command), 1),
  })
}
