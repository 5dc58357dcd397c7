import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { decodeYaml } from "../../domain/files/yaml.js"
import { evolvePaths, type Project } from "../../domain/Project.js"
import { sandboxRootFault, UnsafeSandboxRoot } from "../../domain/settings/sandboxRoot.js"
import { Settings } from "../../domain/settings/Settings.js"
import { ifMissing, readOptional } from "../files.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"

/** Follows the links in the part of a path that exists. */
export const realLocation = (path: string): Effect.Effect<string, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const real = yield* (yield* FileSystem).realPath(path).pipe(ifMissing(undefined))
    return real ?? join(yield* realLocation(dirname(path)), basename(path))
  })

/** Finds the repository around `folder` and reads its settings. Without a config.yaml, the defaults apply. */
export const openProject = Effect.fn("openProject")(function* (folder?: string) {
  const host = yield* Host
  const root = yield* (yield* Git).root(resolve(host.cwd, folder ?? "."))
  const paths = evolvePaths(root)
  const written = yield* decodeYaml(Settings, ".evolve/config.yaml", (yield* readOptional(paths.config)) ?? "")
  const expand = (path: string) => path.replace(/^~(?=\/|$)/, () => host.home)

  const wanted = expand(written.environment.sandbox_root)
  const sandboxRoot = isAbsolute(wanted) ? yield* realLocation(resolve(wanted)) : wanted
  const reason = sandboxRootFault(sandboxRoot, root, host.home)
  if (reason !== undefined) return yield* new UnsafeSandboxRoot({ path: wanted, reason })

  const settings: Settings = {
    ...written,
    collection: { ...written.collection, transcripts_dir: resolve(root, expand(written.collection.transcripts_dir)) },
    environment: { ...written.environment, sandbox_root: sandboxRoot },
  }
  return { root, paths, settings } satisfies Project
})
