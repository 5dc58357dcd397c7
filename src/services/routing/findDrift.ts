import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import {
  deadFindings,
  deadGlobs,
  driftFindings,
  isDead,
  missingCitations,
  readingsOf,
} from "../../domain/routing/drift.js"
import { type FileIndex, indexFiles } from "../../domain/routing/FileIndex.js"
import type { Source } from "../../domain/routing/Item.js"
import { latestMoves } from "../../domain/routing/moves.js"
import { recentMoves, untrackedFiles } from "./surroundings.js"

/** Claude Code matches untracked and ignored files too. Any glob that leads into an ignored folder counts as alive. */
const withUntracked = (known: FileIndex, untracked: ReadonlyArray<string>): FileIndex => {
  const folders = untracked.filter((path) => path.endsWith("/"))
  const more = indexFiles(untracked.map((path) => (path.endsWith("/") ? `${path}any` : path)))
  return {
    has: (path) => known.has(path) || more.has(path),
    matches: (glob) =>
      known.matches(glob) || more.matches(glob) || folders.some((folder) => glob.replace(/^\//, "").startsWith(folder)),
  }
}

/** DEAD globs and stale citations. The work tree and the history are read only when something is amiss. */
export const findDrift = Effect.fn("findDrift")(function* (
  root: string,
  sources: ReadonlyArray<Source>,
  knownFiles: ReadonlyArray<string>,
) {
  const fs = yield* FileSystem
  const known = indexFiles(knownFiles)
  const anyDead = sources.some(({ item }) => deadGlobs(item, known).length > 0)
  const cited = sources.map((source) => ({ source, missing: missingCitations(source, known) }))
  const amiss = anyDead || cited.some(({ missing }) => missing.length > 0)
  const walk = yield* Effect.fork(anyDead ? untrackedFiles(root) : Effect.succeed([]))
  const moves = amiss ? yield* recentMoves(root) : []
  // The other globs are tried while git walks the work tree.
  const doubtful = cited.filter(({ missing, source }) => missing.length + deadGlobs(source.item, known).length > 0)
  const latest = latestMoves(moves)
  const files = withUntracked(known, yield* Fiber.join(walk))
  const findings = yield* Effect.forEach(doubtful, ({ missing, source }) =>
    Effect.filter(
      missing.filter((citation) => driftFindings(source.item, [citation], latest).length > 0),
      ({ path }) =>
        Effect.every(readingsOf(source.item, path), (reading) => Effect.isFailure(fs.access(join(root, reading)))),
    ).pipe(Effect.map((gone) => [...deadFindings(source, files, moves), ...driftFindings(source.item, gone, latest)])),
  )
  return {
    findings: findings.flat(),
    dead: new Set(sources.map(({ item }) => item).filter((item) => isDead(item, files))),
  }
})
