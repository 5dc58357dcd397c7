import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import * as os from "node:os"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Host } from "../services/ports/Host.js"

export const HostLive = Layer.sync(Host, () => {
  const load = createRequire(import.meta.url)
  const manifest = load.resolve("cortex-evolve/package.json")
  const { version, bin } = load(manifest) as { version: string; bin: { cortex: string } }
  return {
    env: process.env,
    cwd: process.cwd(),
    home: os.homedir(),
    temp: os.tmpdir(),
    name: os.hostname(),
    platform: process.platform,
    arch: process.arch,
    cpus: os.availableParallelism(),
    availableMemoryMb: Effect.sync(() => Math.floor(os.freemem() / 2 ** 20)),
    // The fourth field is "runnable/total", and counts this reader.
    runnable: Effect.try(() => parseInt(readFileSync("/proc/loadavg", "utf8").split(" ")[3] ?? "", 10) - 1).pipe(
      Effect.orElseSucceed(() => null),
    ),
    node: process.execPath,
    packageRoot: dirname(manifest),
    version,
    cortex: [process.execPath, join(dirname(manifest), bin.cortex)],
  }
})
