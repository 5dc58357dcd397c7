import * as fs from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import type { EnvironmentSettings } from "../../domain/settings/environment.js"
import { bubblewrapRemedy } from "../../domain/workspace/bubblewrapRemedy.js"
import { Host } from "../../services/ports/Host.js"
import { Process } from "../../services/ports/Process.js"
import { Workspace, WorkspaceFailed } from "../../services/ports/Workspace.js"
import { makeBox, sealedSurroundings, transparentSurroundings } from "./boxes.js"
import { requestMounts } from "./bubblewrap.js"
import { onDisk } from "./disk.js"
import { probeBubblewrap } from "./probe.js"
import { remembering } from "./remembering.js"
import { makePreparer } from "./snapshots.js"
import { openStorage } from "./storage.js"

/** Bubblewrap with overlays where that works, and copies in process groups elsewhere. */
export const WorkspaceLive = Layer.scoped(
  Workspace,
  Effect.gen(function* () {
    const host = yield* Host
    const withProcess = Effect.provideService(Process, yield* Process)
    const scope = yield* Effect.scope
    const remember = remembering()
    const prepare = yield* makePreparer

    const storageAt = (root = join(host.temp, "cortex-evolve")) =>
      remember(["storage", root], Scope.extend(withProcess(openStorage(root, host.temp)), scope))

    /** The bubblewrap to use, or nothing for the portable path. */
    const choose = Effect.fnUntraced(function* (wanted: EnvironmentSettings["isolation"], root?: string) {
      if (wanted === "portable") return undefined
      const found = yield* remember(["probe", root], withProcess(Effect.flatMap(storageAt(root), probeBubblewrap)))
      if (Either.isRight(found) || wanted === "auto") return Either.getOrUndefined(found)
      return yield* new WorkspaceFailed({
        step: "isolation",
        detail: found.left,
        remedy: `${bubblewrapRemedy(found.left)} Or set environment.isolation to auto.`,
      })
    })

    return Workspace.of({
      isolation: (wanted, root) =>
        Effect.map(choose(wanted, root), (bwrap) => (bwrap === undefined ? "portable" : "bubblewrap")),
      enclose: Effect.fn("Workspace.enclose")(function* (folder, enclosure) {
        const bwrap = yield* choose(enclosure.isolation)
        const storage = yield* storageAt()
        const hidden = [...enclosure.hidden, storage.root]
        const surroundings = yield* onDisk(() =>
          enclosure.transparent
            ? transparentSurroundings(bwrap, requestMounts("none", hidden))
            : sealedSurroundings(host, bwrap, hidden),
        )
        const mounts = yield* onDisk(() => [
          ...requestMounts(enclosure.readOnly ? "read" : "write", [folder]),
          ...requestMounts("write", enclosure.writable ?? []),
        ])
        const args = enclosure.network === false ? ["--unshare-net"] : []
        return yield* withProcess(
          makeBox(surroundings, { folder: yield* storage.temporary, root: folder, mounts, args }),
        )
      }),
      prepare: Effect.fnUntraced(function* (start) {
        const { isolation, sandbox_root } = start.environment
        return yield* prepare(yield* storageAt(sandbox_root), yield* choose(isolation, sandbox_root), start)
      }),
      clean: (root) =>
        fs.existsSync(root)
          ? Effect.scoped(Effect.flatMap(withProcess(openStorage(root, host.temp)), (storage) => storage.clean))
          : Effect.succeed({ snapshots: 0, workspaces: 0, bytes: 0, inUse: 0 }),
    })
  }),
)
