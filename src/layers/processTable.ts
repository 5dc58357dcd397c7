import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { isWithin } from "../domain/files/Bundle.js"

/** A process can end at any moment, and another user's cannot be read. */
const orEmpty = (read: () => string): string => {
  try {
    return read()
  } catch {
    return ""
  }
}

const linuxProcesses = () => readdirSync("/proc").map(Number).filter(Number.isInteger)
const procFile = (pid: number | "self", name: string) => orEmpty(() => readFileSync(`/proc/${pid}/${name}`, "utf8"))

const CLOSE_ON_EXEC = 0o2000000

/** The descriptors of this process that a child would get unasked. Known on Linux only. */
export const inheritedDescriptors = (): ReadonlyArray<number> =>
  (existsSync("/proc/self/fd") ? readdirSync("/proc/self/fd") : []).map(Number).filter((fd) => {
    const flags = /^flags:\s*(\d+)/m.exec(procFile("self", `fdinfo/${fd}`))?.[1]
    return flags !== undefined && (parseInt(flags, 8) & CLOSE_ON_EXEC) === 0
  })

/** A negative id names a group. */
export const signalProcess = (pid: number, signal: NodeJS.Signals): void => {
  try {
    process.kill(pid, signal)
  } catch {
    // It has already gone.
  }
}

/** The processes exactly so many generations below one. Linux only. */
export const descendants = (ancestor: number, generations: number): ReadonlyArray<number> => {
  const parents = linuxProcesses().map((pid) => ({
    pid,
    parent: Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, "status"))?.[1]),
  }))
  let found = [ancestor]
  for (let step = 0; step < generations; step++)
    found = parents.filter(({ parent }) => found.includes(parent)).map(({ pid }) => pid)
  return found
}

/** Set for every command of a portable workspace, to the workspace's own folder. */
export const MARK = "CORTEX_WORKSPACE"

const markedUnder = (folder: string): ReadonlyArray<number> => {
  const mark = `${MARK}=${folder}/`
  if (process.platform !== "linux") {
    const listing = spawnSync("ps", ["-AEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 2 ** 28 })
    return (listing.stdout ?? "").split("\n").flatMap((line) => (line.includes(mark) ? [parseInt(line, 10)] : []))
  }
  // One that emptied its environment still gives itself away by its folder. A person's shell there has a terminal.
  const strayed = (pid: number) =>
    isWithin(
      orEmpty(() => readlinkSync(`/proc/${pid}/cwd`)),
      folder,
    ) && /\) \S+ \d+ \d+ \d+ 0 /.test(procFile(pid, "stat"))
  return linuxProcesses().filter((pid) => procFile(pid, "environ").includes(mark) || strayed(pid))
}

/** Ends the processes of the workspaces in a folder, also those that left their process group. */
export const endStrays = (folder: string): void => {
  // One may fork while the table is being read.
  for (let round = 0; round < 20; round++) {
    const strays = markedUnder(folder).filter((pid) => pid !== process.pid)
    if (strays.length === 0) return
    for (const pid of strays) signalProcess(pid, "SIGKILL")
  }
}
