import * as Effect from "effect/Effect"
import type { Bundle } from "../../domain/files/Bundle.js"
import { parseTree, SUBMODULE } from "../../domain/files/gitTree.js"
import { Git, type GitFailed } from "../ports/Git.js"
import { readBlobs } from "../project/readBlobs.js"

/** The files of a commit, read from git's objects and never from the working tree. */
export const commitFiles = Effect.fn("commitFiles")(function* (root: string, commit: string) {
  const git = yield* Git
  const { stdout } = yield* git.run(root, ["ls-tree", "-r", "-z", commit])
  const entries = new Map(parseTree(stdout, "utf8").map((item) => [item.path, item]))
  const isRegular = (path: string) => entries.get(path)?.mode.startsWith("100") === true
  return {
    paths: [...entries.keys()],
    submodules: [...entries].flatMap(([path, { mode }]) => (mode === SUBMODULE ? [path] : [])),
    has: (path: string) => entries.has(path),
    isRegular,
    /** Those of the paths that are regular files. */
    read: (paths: ReadonlyArray<string>): Effect.Effect<Bundle, GitFailed, Git> =>
      readBlobs(
        root,
        [...new Set(paths)]
          .filter(isRegular)
          .flatMap((path) => entries.get(path) ?? [])
          .map(({ id, mode, path }) => ({ id, path, executable: mode === "100755" })),
      ),
  }
})
