import * as fs from "node:fs"
import { dirname, join } from "node:path"
import { WorkspaceFailed } from "../../services/ports/Workspace.js"
import { inspect, onDisk } from "./disk.js"

/** Whether another user could replace this folder or one above it. */
const exposedToOthers = (folder: string): boolean => {
  const stats = inspect(folder)
  const foreign = stats !== undefined && stats.uid !== 0 && stats.uid !== process.getuid?.()
  const open = stats !== undefined && !stats.isSymbolicLink() && (stats.mode & 0o1002) === 0o002
  return foreign || open || (folder !== dirname(folder) && exposedToOthers(dirname(folder)))
}

const isOurs = (folder: string): boolean => {
  const stats = inspect(folder)
  return stats !== undefined && stats.isDirectory() && stats.uid === process.getuid?.() && !exposedToOthers(folder)
}

/** The default root has one name for every user of a machine. Whoever finds it taken uses a sibling. */
const claimRoot = (wanted: string): string => {
  for (const candidate of [wanted, `${wanted}-${process.getuid?.()}`]) {
    if (exposedToOthers(candidate)) continue
    fs.mkdirSync(candidate, { recursive: true, mode: 0o700 })
    if (!isOurs(candidate)) continue
    const root = fs.realpathSync(candidate)
    const parts = ["snapshots", "workspaces"].map((part) => join(root, part))
    for (const part of parts) fs.mkdirSync(part, { recursive: true, mode: 0o700 })
    if (parts.every(isOurs)) return root
  }
  throw new WorkspaceFailed({
    step: "storage",
    detail: `another user owns or can replace ${wanted}.`,
    remedy: "Set environment.sandbox_root to a folder that only you can write.",
  })
}

/** The folder that holds this user's snapshots and workspaces, created if need be. */
export const storageRoot = (wanted: string) => onDisk(() => claimRoot(wanted))
