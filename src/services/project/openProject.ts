import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { expandHome } from "../../domain/files/expandHome.js"
import { evolvePaths, type Project } from "../../domain/Project.js"
import { InvalidFile } from "../../domain/Refusal.js"
import { agentProblems } from "../../domain/settings/agent.js"
import { sandboxRootFault, UnsafeSandboxRoot } from "../../domain/settings/sandboxRoot.js"
import { parseSettings } from "../../domain/settings/parseSettings.js"
import type { Settings } from "../../domain/settings/Settings.js"
import { ifMissing, readOptional } from "../files.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"

/** Follows the links in the part of a path that exists. */
export const realLocation = (path: string): Effect.Effect<string, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const real = yield* (yield* FileSystem).realPath(path).pipe(ifMissing(undefined))
    return real ?? join(yield* realLocation(dirname(path)), basename(path))
  })

/** Where a sandbox root really lies, provided that Cortex may create and delete folders there. */
export const safeSandboxRoot = Effect.fnUntraced(function* (written: string, repository: string) {
  const { home } = yield* Host
  const wanted = expandHome(written, home)
  const path = isAbsolute(wanted) ? yield* realLocation(resolve(wanted)) : wanted
  const reason = sandboxRootFault(path, repository, home)
  return reason === undefined ? path : yield* new UnsafeSandboxRoot({ path: wanted, reason })
})

/** Finds the repository around `folder` and reads its settings. Without a config.yaml, the defaults apply. */
export const openProject = Effect.fn("openProject")(function* (folder?: string) {
  const host = yield* Host
  const root = yield* (yield* Git).root(resolve(host.cwd, folder ?? "."))
  const paths = evolvePaths(root)
  const file = ".evolve/config.yaml"
  const written = yield* parseSettings(file, (yield* readOptional(paths.config)) ?? "")
  const problems = agentProblems(written.agent)
  if (problems.length > 0) return yield* new InvalidFile({ file, problems })
  const sandboxRoot = yield* safeSandboxRoot(written.environment.sandbox_root, root)

  const settings: Settings = {
    ...written,
    collection: {
      ...written.collection,
      transcripts_dir: resolve(root, expandHome(written.collection.transcripts_dir, host.home)),
    },
    environment: { ...written.environment, sandbox_root: sandboxRoot },
  }
  return { root, paths, settings } satisfies Project
})
