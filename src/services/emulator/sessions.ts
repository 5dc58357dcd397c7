import { resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { SourceEvent } from "../../domain/emulator/contract/SourceMap.js"
import { contaminationOf, hasCorrection, sourceEventOf } from "../../domain/emulator/design/fromSession.js"
import { stop } from "../../domain/emulator/Stop.js"
import type { Project } from "../../domain/Project.js"
import { knownSecrets } from "../../domain/secrets/mask.js"
import { digestFile } from "../digests.js"
import { findSessions } from "../evidence/findSessions.js"
import { scanTranscript } from "../evidence/readTranscript.js"
import { Host } from "../ports/Host.js"

const ONGOING_MS = 120_000

export interface SessionChoice {
  /** Ids or transcript files. Without any, every finished session of the repository. */
  readonly sessions?: ReadonlyArray<string> | undefined
  /** In milliseconds. */
  readonly since?: number | undefined
  readonly until?: number | undefined
}

const readSession = Effect.fnUntraced(function* (file: string) {
  const { env } = yield* Host
  const secrets = knownSecrets(env)
  const events: Array<SourceEvent> = []
  const { heading } = yield* scanTranscript(file, (event) => {
    const kept = sourceEventOf(event, secrets)
    if (kept) events.push(kept)
  })
  if (heading === undefined)
    return yield* stop("source_not_found", file, "", "is not a transcript of Claude Code or Codex")
  const id = heading.id || file
  const tainted = [env.CLAUDE_CODE_SESSION_ID, env.CODEX_THREAD_ID].includes(id)
    ? "it is the current session"
    : contaminationOf(events)
  if (tainted !== undefined) return yield* stop("source_contaminated", file, "", tainted)
  return { id, file, events, agent: heading.agent, fileDigest: yield* digestFile(file) }
})

/** Sessions that were named must be usable; those that were found are passed over when they are not. */
export const readSessions = Effect.fn("readSessions")(function* (
  project: Project | undefined,
  { sessions, since, until = Infinity }: SessionChoice,
) {
  const fs = yield* FileSystem
  const { cwd } = yield* Host
  const found = yield* Effect.cached(
    Effect.map(project ? findSessions(project, since) : Effect.succeed([]), (all) =>
      all.filter(({ sidechain }) => !sidechain),
    ),
  )
  if (sessions !== undefined) {
    return yield* Effect.forEach(
      new Set(sessions),
      Effect.fnUntraced(function* (name) {
        const file = (yield* fs.exists(resolve(cwd, name)))
          ? resolve(cwd, name)
          : (yield* found).find(({ id }) => id === name)?.file
        return yield* file === undefined
          ? stop("source_not_found", name, "", "is neither a file nor a session of this repository")
          : readSession(file)
      }),
    )
  }
  const latest = Math.min(until, (yield* Clock.currentTimeMillis) - ONGOING_MS)
  const usable = yield* Effect.forEach(
    (yield* found).filter(({ modifiedAt }) => modifiedAt <= latest),
    ({ file }) =>
      readSession(file).pipe(
        Effect.map((session) =>
          session.events.some(({ role }) => role === "tool_call") && hasCorrection(session) ? [session] : [],
        ),
        Effect.catchTag("EmulatorStopped", () => Effect.succeed([])),
      ),
  )
  return usable.flat()
})
