import * as fs from "node:fs"
import { delimiter, join } from "node:path"
import { SystemError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { agentHomes } from "../../domain/agent/homes.js"
import { isWithin } from "../../domain/files/Bundle.js"
import { expandHome } from "../../domain/files/expandHome.js"
import { toolFolders } from "../../domain/workspace/installPlan.js"
import type { Mount } from "../../domain/workspace/mounts.js"
import type { Host } from "../../services/ports/Host.js"
import { type Output, Process } from "../../services/ports/Process.js"
import type { Box, BoxCommand } from "../../services/ports/Workspace.js"
import { endStrays, MARK } from "../processTable.js"
import {
  confine,
  type Ground,
  hostGround,
  isStillMounted,
  MOUNTED_SCRATCH,
  requestMounts,
  systemGround,
  unwrap,
} from "./bubblewrap.js"
import { onDisk, place, readPlain, realPath } from "./disk.js"
import { findToolchains } from "./toolchains.js"

const MOUNT_TRIES = 300
const MAX_SCRATCH_BYTES = 32 * 2 ** 20

/** What commands see of the machine. Finding that out takes a while, so many boxes share one. */
export interface Surroundings {
  /** Absent on the portable path. */
  readonly bwrap: string | undefined
  readonly ground: Ground
  readonly mounts: ReadonlyArray<Mount>
  /** Absent when commands bring their whole environment. */
  readonly sealed: { readonly path: ReadonlyArray<string>; readonly env: Readonly<Record<string, string>> } | undefined
}

const realPaths = (paths: ReadonlyArray<string>) => paths.flatMap((path) => realPath(path) ?? [])

/** The system and the tools on PATH; no home, no credentials. */
export const sealedSurroundings = (
  host: Host["Type"],
  bwrap: string | undefined,
  hidden: ReadonlyArray<string>,
  expose: ReadonlyArray<string> = [],
): Surroundings => {
  const { path, env, readable, secret } = findToolchains(host, realPaths(hidden))
  const home = realPath(host.home) === "/" ? [] : [host.home]
  const agentFolders = [host, { ...host, env: {} }].flatMap((user) => Object.values(agentHomes(user)))
  return {
    bwrap,
    ground: systemGround(),
    mounts: [
      ...requestMounts("read", [...readable, ...expose.map((path) => expandHome(path, host.home))]),
      ...requestMounts("none", [...hidden, ...home, ...agentFolders, ...secret]),
    ],
    sealed: { path, env },
  }
}

/** The machine as the user has it, but for `mounts`. */
export const transparentSurroundings = (bwrap: string | undefined, mounts: ReadonlyArray<Mount>): Surroundings => ({
  bwrap,
  ground: hostGround(),
  mounts,
  sealed: undefined,
})

export interface BoxPlan {
  /** A private folder of the host, which lasts as long as the box. */
  readonly folder: string
  /** The working tree, as commands see it. */
  readonly root: string
  /** The bubblewrap arguments and the mounts that put it there. */
  readonly args?: ReadonlyArray<string>
  readonly mounts?: ReadonlyArray<Mount>
  readonly env?: Readonly<Record<string, string>>
}

const scratchFailed = (method: string) => (cause: unknown) =>
  new SystemError({ reason: "Unknown", module: "FileSystem", method, description: (cause as Error).message, cause })

export const makeBox = Effect.fnUntraced(function* ({ bwrap, ground, mounts, sealed }: Surroundings, plan: BoxPlan) {
  const child = yield* Process
  const { folder, root } = plan
  const realScratch = join(folder, "scratch")
  const scratch = bwrap === undefined ? realScratch : MOUNTED_SCRATCH
  yield* onDisk(() => ["", "home", "tmp"].forEach((name) => fs.mkdirSync(join(realScratch, name))))

  const own = sealed && {
    ...sealed.env,
    PATH: [...toolFolders.map((tools) => join(root, tools)), ...sealed.path].join(delimiter),
    HOME: join(scratch, "home"),
    TMPDIR: join(scratch, "tmp"),
    ...plan.env,
  }

  let running = 0
  const run = ({ expose = [], ...rest }: BoxCommand) =>
    Effect.suspend(() => {
      const command = { ...rest, cwd: root, env: { ...own, ...rest.env } }
      if (bwrap === undefined) {
        running++
        return child
          .run({ ...command, env: { ...command.env, [MARK]: `${folder}/` } })
          .pipe(Effect.ensuring(Effect.sync(() => --running === 0 && endStrays(folder))))
      }
      const standing = [...mounts, ...(plan.mounts ?? [])]
      // Asking to read a path must not take away the right to write it.
      const readable = requestMounts("read", expose).filter(
        ({ real }) => !plan.mounts?.some((mount) => mount.access === "write" && isWithin(real, mount.real)),
      )
      const confinement = {
        bwrap,
        ground,
        mounts: [...standing, ...readable],
        args: [...(plan.args ?? []), "--bind", realScratch, scratch],
      }
      const attempt = (tries: number): Effect.Effect<Output> =>
        Effect.flatMap(child.run(confine(confinement, command)), (wrapped) => {
          const output = unwrap(command.argv[0] ?? "", wrapped)
          return isStillMounted(output) && tries > 1 ? Effect.delay(attempt(tries - 1), 100) : Effect.succeed(output)
        })
      return attempt(MOUNT_TRIES)
    })

  return {
    isolation: bwrap === undefined ? "portable" : "bubblewrap",
    root,
    scratch,
    run,
    writeScratch: (files) =>
      Effect.try({
        try: () => {
          for (const { path, executable, content } of files)
            place(realScratch, path, { kind: executable ? "executable" : "file", content })
        },
        catch: scratchFailed("writeScratch"),
      }),
    readScratch: (path) =>
      Effect.try({ try: () => readPlain(realScratch, path, MAX_SCRATCH_BYTES), catch: scratchFailed("readScratch") }),
  } satisfies Box as Box
})
