import { join } from "node:path"
import { parseSwitch } from "../files/parseSwitch.js"

type Variables = Readonly<Record<string, string | undefined>>

export const isApproved = (env: Variables): boolean => parseSwitch(env.CORTEX_APPROVE_TRAJECTORY) === true

/** Folders of one phase of one arm, by the variable that names each. */
export const privateRoots = (runtime: string) => ({
  CORTEX_CONFIG_DIR: join(runtime, "cortex-config"),
  CORTEX_STATE_DIR: join(runtime, "cortex-state"),
  CORTEX_CACHE_DIR: join(runtime, "cortex-cache"),
  CORTEX_CASES_DIR: join(runtime, "cortex-cases"),
  XDG_STATE_HOME: join(runtime, "xdg-state"),
  XDG_CACHE_HOME: join(runtime, "xdg-cache"),
  XDG_DATA_HOME: join(runtime, "xdg-data"),
})

/** Approval, and every other `CORTEX_` variable, stays with the operator. */
export const childEnvironment = (inherited: Variables, runtime: string): Variables => ({
  ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !/^CORTEX_/i.test(name))),
  ...privateRoots(runtime),
})

/** `dotCortex` is `~/.cortex` when that exists. */
export const operatorFolders = (env: Variables, home: string, dotCortex: string | undefined) => {
  const folder = (own: string | undefined, xdg: string | undefined, fallback: string) =>
    own || env.CORTEX_HOME || dotCortex || join(xdg || join(home, fallback), "cortex")
  return {
    config: folder(env.CORTEX_CONFIG_DIR, env.XDG_CONFIG_HOME, ".config"),
    state: folder(env.CORTEX_STATE_DIR, env.XDG_STATE_HOME, ".local/state"),
  }
}
