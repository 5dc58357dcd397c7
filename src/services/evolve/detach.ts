import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { Host } from "../ports/Host.js"
import { Process } from "../ports/Process.js"
import { Store } from "../ports/Store.js"

const START_WAIT = "15 seconds"

/**
 * Runs `cortex <args>` in a session of its own, which outlives this terminal. Returns once it holds the lab or
 * `started` is true, so that a command typed next sees it running.
 */
export const detach = Effect.fn("detach")(function* <E = never, R = never>(
  project: Project,
  args: ReadonlyArray<string>,
  options: {
    readonly env?: Readonly<Record<string, string | undefined>>
    readonly started?: Effect.Effect<boolean, E, R>
  } = {},
) {
  const host = yield* Host
  const store = yield* Store
  const log = join(project.paths.runs, "sweep.log")
  yield* Effect.scoped(store.appender(log))
  const pid = yield* (yield* Process).detach(
    { argv: [...host.cortex, ...args], cwd: project.root, env: { ...host.env, ...options.env } },
    log,
  )
  yield* Effect.gen(function* () {
    while (!(yield* options.started ?? store.isLocked(project.paths.sweepLock))) yield* Effect.sleep(50)
  }).pipe(Effect.timeoutOption(START_WAIT))
  return { pid, log }
})
