import * as fs from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Process, succeeded } from "../../services/ports/Process.js"
import { confine, MOUNTED_ROOT, overlayArgs, systemGround, unwrap } from "./bubblewrap.js"
import { onDisk } from "./disk.js"
import type { Storage } from "./storage.js"

/** The path of a bubblewrap that can do all that a rollout needs on this storage, or why there is none. */
export const probeBubblewrap = Effect.fn("probeBubblewrap")(function* (storage: Storage) {
  const child = yield* Process
  const bwrap = yield* child.which("bwrap")
  if (bwrap === undefined) return Either.left("bwrap is not on PATH")
  const folder = yield* storage.temporary
  const [lower, upper, work] = [join(folder, "lower"), join(folder, "upper"), join(folder, "work")]
  yield* onDisk(() => [join(lower, "old"), upper, work].forEach((path) => fs.mkdirSync(path, { recursive: true })))
  // Replacing a folder needs extended attributes, which some file systems lack.
  const command = { argv: ["/bin/sh", "-c", "rmdir old && mkdir old"], cwd: MOUNTED_ROOT, env: {}, timeoutMs: 60_000 }
  const confinement = { bwrap, ground: systemGround(), mounts: [], args: overlayArgs([lower], upper, work) }
  const output = unwrap("sh", yield* child.run(confine(confinement, command)))
  if (succeeded(output)) return Either.right(bwrap)
  return Either.left(output.exit._tag === "NotStarted" ? output.exit.reason : output.stderr.toString().trim())
}, Effect.scoped)
