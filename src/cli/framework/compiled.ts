import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import { Script } from "node:vm"

/** The digest of the bundle, filled in by the build. V8 itself compares only the source's length. */
declare const BUNDLE_DIGEST: string

const load = createRequire(import.meta.url)
// Importing this one would also load its promises and streams.
const fs = load("node:fs") as typeof import("node:fs")

/** The cache only saves time, so a missing file or a full disk is no fault. */
const attempt = <A>(work: () => A): A | undefined => {
  try {
    return work()
  } catch {
    return undefined
  }
}

/** In the package's folder or, where that is read-only, in the user's own cache. */
const cacheFolder = (): string => {
  const packageRoot = dirname(load.resolve("cortex-evolve/package.json"))
  const { XDG_CACHE_HOME, HOME } = process.env
  const writable = attempt(() => (fs.accessSync(packageRoot, fs.constants.W_OK), true))
  const userCache = XDG_CACHE_HOME || (HOME && join(HOME, ".cache"))
  return writable || !userCache ? join(packageRoot, ".cache") : join(userCache, "cortex", "code")
}

/**
 * Loads a CommonJS bundle with the code that V8 compiled on an earlier run, which halves start-up.
 * `remember` keeps what has been compiled by then. Each `purpose` has its own cache, since it runs other functions.
 */
export const loadCompiled = (file: string, purpose: string) => {
  const cache = join(cacheFolder(), `${purpose}.v8`)
  const stamp = Buffer.from(BUNDLE_DIGEST)
  const kept = attempt(() => fs.readFileSync(cache))
  const cachedData = kept?.subarray(0, stamp.length).equals(stamp) ? kept.subarray(stamp.length) : undefined
  const script = new Script(`(function(module,require,__filename){${fs.readFileSync(file, "utf8")}\n})`, {
    filename: file,
    ...(cachedData && { cachedData }),
  })
  const module = { exports: {} as unknown }
  ;(script.runInThisContext() as (...scope: ReadonlyArray<unknown>) => void)(module, load, file)

  const remember = () => {
    if (script.cachedDataRejected === false) return
    attempt(() => {
      fs.mkdirSync(dirname(cache), { recursive: true })
      const { sync } = load("write-file-atomic") as typeof import("write-file-atomic")
      sync(cache, Buffer.concat([stamp, script.createCachedData()]))
    })
  }
  return { exports: module.exports, remember }
}
