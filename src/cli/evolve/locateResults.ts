import { join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { evolvePaths } from "../../domain/Project.js"
import { Git } from "../../services/ports/Git.js"
import { Host } from "../../services/ports/Host.js"

/** Cortex prints a results file by its bare name or from the repository's root, so both work in any of its folders. */
export const locateResults = Effect.fnUntraced(function* (typed: string) {
  const fs = yield* FileSystem
  const { cwd } = yield* Host
  const exists = (path: string) => Effect.orElseSucceed(fs.exists(path), () => false)
  if (yield* exists(resolve(cwd, typed))) return typed
  const root = yield* Effect.orElseSucceed((yield* Git).root(cwd), () => undefined)
  if (root === undefined) return typed
  for (const path of [join(root, typed), join(evolvePaths(root).runs, typed)]) if (yield* exists(path)) return path
  return typed
})

/** The absolute path of the results file that was named, if one was. */
export const namedResults = (typed: string | undefined) =>
  typed ? Effect.map(locateResults(typed), (path) => resolve(path)) : Effect.succeed(undefined)
