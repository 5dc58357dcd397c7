import { resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { parseLauncherConfig } from "../../domain/trajectory/LauncherConfig.js"
import type { Manifest } from "../../domain/trajectory/Manifest.js"
import { Host } from "../ports/Host.js"
import { agentLauncher } from "./agentLauncher.js"
import { programLauncher } from "./programLauncher.js"
import { readSmallFile } from "./smallFile.js"

/** Reads the operator's launcher file, and pins what it names. */
export const openLauncher = Effect.fn("openLauncher")(function* (path: string, manifest: Manifest) {
  const file = yield* (yield* FileSystem).realPath(resolve((yield* Host).cwd, path))
  const config = yield* parseLauncherConfig(path, new TextDecoder().decode(yield* readSmallFile(file, 64)))
  return "argv" in config ? yield* programLauncher(path, config) : yield* agentLauncher(file, config, manifest)
})
