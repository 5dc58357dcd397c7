import { join } from "node:path"
import * as Effect from "effect/Effect"
import { byBytes } from "../../domain/files/Bundle.js"
import { maskSecrets } from "../../domain/secrets/mask.js"
import { asDigest } from "../../domain/trajectory/hashedJson.js"
import type { WorkspaceState } from "../../domain/trajectory/receipts.js"
import { Host } from "../ports/Host.js"
import { succeeded } from "../ports/Process.js"
import { type Hashed, Trees } from "../ports/Trees.js"
import type { TrustedBox } from "./enclosure.js"
import { unlessMachineFault } from "./machineFaults.js"

const DIFF_CAP = 4 * 2 ** 20

/**
 * What a fresh receipt must name; nothing when the arm has broken its repository. The arm could have configured git
 * to run programs, so git runs in the arm's box.
 */
export const workspaceState = Effect.fn("workspaceState")(function* (box: TrustedBox) {
  const trees = yield* Trees
  const { env, home } = yield* Host
  const git = (...args: ReadonlyArray<string>) =>
    box
      .run({ argv: ["git", ...args], env: { PATH: env.PATH, HOME: home, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME } })
      .pipe(Effect.map((output) => (succeeded(output) ? output.stdout : undefined)))
  const revision = yield* git("rev-parse", "HEAD")
  const diff = (yield* git("diff", "--binary", "HEAD"))?.subarray(0, DIFF_CAP)
  const others = yield* git("ls-files", "-z", "--others", "--exclude-standard")
  if (!revision || !diff || !others) return undefined

  const untracked: Array<Hashed> = []
  for (const path of others.toString().split("\0").filter(Boolean).toSorted(byBytes)) {
    const file = join(box.root, path)
    const readable = yield* trees.hash([{ file }]).pipe(Effect.as(true), unlessMachineFault(false))
    untracked.push(`\0${path}\0`, readable ? { file } : "<unreadable>")
  }
  const digests = yield* Effect.forEach([diff, maskSecrets(diff.toString())], (text) =>
    trees.hash([text, ...untracked]),
  )
  return { revision: revision.toString().trim(), dirtyDigests: digests.map(asDigest) } satisfies WorkspaceState
})
