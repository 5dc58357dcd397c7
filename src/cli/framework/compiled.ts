import { accessSync, constants, mkdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Script } from "node:vm"

/** The digest of the bundles, filled in by the build. V8 itself compares only the source's length. */
declare const BUNDLE_DIGEST: string

const packageRoot = join(__dirname, "../..")
export const manifest = join(packageRoot, "package.json")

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
  const { XDG_CACHE_HOME, HOME } = process.env
  const writable = attempt(() => (accessSync(packageRoot, constants.W_OK), true))
  const userCache = XDG_CACHE_HOME || (HOME && join(HOME, ".cache"))
  return writable || !userCache ? join(packageRoot, ".cache") : join(userCache, "cortex", "code")
}

/**
 * Loads a bundle of `programs/` with the code that V8 compiled on an earlier run, which halves start-up.
 * `remember` keeps what has been compiled by then. Each `purpose` has its own cache, since it runs other functions.
 */
export const loadCompiled = (program: string, purpose: string) => {
  const file = join(__dirname, `${program}.js`)
  const cache = join(cacheFolder(), `${purpose}.v8`)
  const stamp = Buffer.from(BUNDLE_DIGEST)
  const kept = attempt(() => readFileSync(cache))
  const cachedData = kept?.subarray(0, stamp.length).equals(stamp) ? kept.subarray(stamp.length) : undefined
  // The build keeps a bundle to ASCII, so it needs no decoding.
  const script = new Script(readFileSync(file, "latin1"), { filename: file, ...(cachedData && { cachedData }) })
  const module = { exports: {} as unknown }
  ;(script.runInThisContext() as (...scope: ReadonlyArray<unknown>) => void)(module, require, file, manifest)

  const remember = () => {
    if (script.cachedDataRejected === false) return
    attempt(() => {
      mkdirSync(dirname(cache), { recursive: true })
      const { sync } = require("write-file-atomic") as typeof import("write-file-atomic")
      sync(cache, Buffer.concat([stamp, script.createCachedData()]))
    })
  }
  return { exports: module.exports, remember }
}
