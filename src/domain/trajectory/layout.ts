import { join } from "node:path"

export const runFiles = (run: string) => ({
  report: join(run, "report.json"),
  manifest: join(run, "manifest.json"),
  launcher: join(run, "launcher.json"),
  log: join(run, "rollouts.jsonl"),
  lock: join(run, ".lock"),
  workspaces: join(run, "workspaces"),
  fixture: join(run, "fixture-baseline"),
  specs: join(run, "oracle-specs"),
  config: join(run, "runtime", "cortex-config-baseline", "config.yaml"),
})

/** Stands for an arm where the oracles run on the untouched fixture. No arm's name can start like it. */
export const UNTOUCHED = "_untouched"

export const armFolders = (run: string, arm: string, repeat: number) => {
  const name = repeat === 1 ? arm : `${arm}.${repeat}`
  return {
    workspace: join(runFiles(run).workspaces, name),
    oracleWorkspace: join(run, "oracle-workspaces", name),
    launcherRuntime: join(run, "runtime", "launcher", name),
    oracleRuntime: join(run, "runtime", "oracle", name),
    trace: join(run, "traces", `${name}.stderr.txt`),
  }
}
export type ArmFolders = ReturnType<typeof armFolders>

const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

/** Sorts by time: 48 bits of milliseconds, then 32 random ones. */
export const newRunId = (millis: number, random: number): string => {
  const digits = ((BigInt(millis) << 32n) | BigInt(random)).toString(32).padStart(16, "0")
  return `run_${digits.replace(/./g, (digit) => CROCKFORD.charAt(parseInt(digit, 32)))}`
}

export const isGeneratedRunId = (id: string): boolean => new RegExp(`^run_[${CROCKFORD}]{16}$`).test(id)
