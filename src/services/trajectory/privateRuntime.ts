import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { operatorFolders, privateRoots } from "../../domain/trajectory/environment.js"
import { digestOf } from "../../domain/trajectory/hashedJson.js"
import { ifMissing } from "../files.js"
import { Host } from "../ports/Host.js"
import { unlessMachineFault } from "./machineFaults.js"
import { readSmallFile } from "./smallFile.js"

export const findOperatorFolders = Effect.fn("findOperatorFolders")(function* () {
  const { env, home } = yield* Host
  const dotCortex = join(home, ".cortex")
  return operatorFolders(env, home, (yield* (yield* FileSystem).exists(dotCortex)) ? dotCortex : undefined)
})

/** The operator's `config.yaml`, or an empty mapping. */
export const readOperatorConfig = (folder: string) =>
  readSmallFile(join(folder, "config.yaml"), 1024).pipe(
    Effect.catchTag("SystemError", (error) => ifMissing(new TextEncoder().encode("{}"))(Effect.fail(error))),
  )

export const makePrivateFolder = (path: string) =>
  Effect.flatMap(FileSystem, (fs) => fs.makeDirectory(path, { recursive: true, mode: 0o700 }))

/** Makes the private roots of one phase, with its own copy of the configuration. */
export const makeRuntime = Effect.fn("makeRuntime")(function* (runtime: string, config: Uint8Array) {
  const roots = privateRoots(runtime)
  yield* Effect.forEach(Object.values(roots), makePrivateFolder)
  yield* (yield* FileSystem).writeFile(join(roots.CORTEX_CONFIG_DIR, "config.yaml"), config, { mode: 0o400 })
  return digestOf(config)
})

export const configIsIntact = Effect.fn("configIsIntact")(function* (runtime: string, config: Uint8Array) {
  const folder = privateRoots(runtime).CORTEX_CONFIG_DIR
  const names = yield* (yield* FileSystem).readDirectory(folder)
  return names.length === 1 && Buffer.compare(yield* readSmallFile(join(folder, "config.yaml"), 1024), config) === 0
}, unlessMachineFault(false))
