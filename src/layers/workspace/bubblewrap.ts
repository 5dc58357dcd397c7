import * as fs from "node:fs"
import { join } from "node:path"
import { arrangeMounts, type Mount } from "../../domain/workspace/mounts.js"
import type { Command, Output } from "../../services/ports/Process.js"
import { inspect, realPath } from "./disk.js"
import { systemFolders } from "./toolchains.js"

/** Every workspace has the same paths, so that installs hold and prompts cache across rollouts. */
export const MOUNTED_ROOT = "/cortex/repo"
export const MOUNTED_SCRATCH = "/cortex/scratch"

/** Missing paths are left out. One that passes through a link is asked for under both names. */
export const requestMounts = (access: Mount["access"], paths: ReadonlyArray<string>): ReadonlyArray<Mount> =>
  paths.flatMap((path) => {
    const real = realPath(path)
    if (real === undefined) return []
    const folder = fs.statSync(real).isDirectory()
    return [...new Set([join(path, "."), real])].map((name) => ({ access, path: name, real, folder }))
  })

/** What of the host shows before any request: its links at the top, and mounts for the rest. */
export interface Ground {
  readonly args: ReadonlyArray<string>
  readonly mounts: ReadonlyArray<Mount>
}

const groundOf = (access: Mount["access"], paths: ReadonlyArray<string>, args: ReadonlyArray<string>): Ground => {
  const links = paths.filter((path) => inspect(path)?.isSymbolicLink())
  return {
    args: [...links.flatMap((path) => ["--symlink", fs.readlinkSync(path), path]), ...args],
    mounts: requestMounts(
      access,
      paths.filter((path) => !links.includes(path)),
    ),
  }
}

/** The operating system, read-only, and nothing else. */
export const systemGround = (): Ground =>
  groundOf(
    "read",
    [...systemFolders, realPath("/etc/resolv.conf") ?? "/etc"],
    ["--cap-drop", "ALL", "--unshare-ipc", "--dev", "/dev", "--dir", "/tmp", "--dir", "/var/tmp"],
  )

/** Everything, as the user has it. The top folder is rebuilt so that a workspace can be mounted in it. */
export const hostGround = (): Ground =>
  groundOf(
    "write",
    fs
      .readdirSync("/")
      .flatMap((name) => (/^(dev|proc|cortex)$/.test(name) || !fs.existsSync(`/${name}/.`) ? [] : [`/${name}`])),
    ["--cap-drop", "ALL", "--dev-bind", "/dev", "/dev"],
  )

const mountArgs = ({ access, path, real, folder }: Mount): ReadonlyArray<string> => {
  if (access === "none") return folder ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path]
  return [access === "write" ? "--bind" : "--ro-bind", real, path]
}

export const overlayArgs = (layers: ReadonlyArray<string>, upper: string, work: string): ReadonlyArray<string> => [
  ...layers.flatMap((layer) => ["--overlay-src", layer]),
  "--overlay",
  upper,
  work,
  MOUNTED_ROOT,
]

/**
 * Its first byte on stderr says that the sandbox stood and whether the program exists. If Cortex died while the sandbox
 * was being made, writing that byte ends the shell.
 */
const LAUNCH = 'command -v "$1" >/dev/null || { printf "?" >&2; exit 127; }; printf + >&2 && exec "$@"'

/**
 * The namespace ends with the command. Bubblewrap's own first process is kept, since with `--as-pid-1` it would wait for
 * the overlay to unmount, which flushes the whole disk. A new session is not needed: commands never have a terminal.
 */
const ownProcesses = ["--unshare-user", "--unshare-pid", "--die-with-parent", "--proc", "/proc"]

export interface Confinement {
  readonly bwrap: string
  readonly ground: Ground
  readonly mounts: ReadonlyArray<Mount>
  /** Further arguments of bubblewrap's. */
  readonly args: ReadonlyArray<string>
}

export const confine = ({ bwrap, ground, mounts, args }: Confinement, command: Command): Command => {
  const links = ground.args.filter((_, index) => ground.args[index - 2] === "--symlink")
  const direct = mounts.filter(({ path }) => !links.some((link) => `${path}/`.startsWith(`${link}/`)))
  const options = [
    ...ownProcesses,
    ...ground.args,
    ...arrangeMounts([...ground.mounts, ...direct]).flatMap(mountArgs),
    ...args,
    "--chdir",
    command.cwd,
  ]
  return {
    ...command,
    // Without its options, bubblewrap has no files at all, so it can run nothing. They are real paths, which hold no NUL.
    argv: [bwrap, "--args", "3", "--", "/bin/sh", "-c", LAUNCH, "sh", ...command.argv],
    briefing: options.map((option) => `${option}\0`).join(""),
    cwd: "/",
    supervisors: 2,
  }
}

/** The confined command's own output. A sandbox that never stood is not that command's failure. */
export const unwrap = (program: string, output: Output): Output => {
  const sign = output.stderr.toString("latin1", 0, 1)
  if (sign === "+") return { ...output, stderr: output.stderr.subarray(1) }
  if (output.exit._tag === "NotStarted" || output.exit._tag === "TimedOut") return output
  const reason = sign === "?" ? `${program} was not found (ENOENT)` : output.stderr.toString().trim()
  return { ...output, exit: { _tag: "NotStarted", reason }, stderr: Buffer.alloc(0) }
}

/** Some kernels refuse an overlay's folders until its previous mount has gone. */
export const isStillMounted = ({ exit }: Output): boolean =>
  exit._tag === "NotStarted" && exit.reason.includes("resource busy")
