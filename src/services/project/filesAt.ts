import * as Effect from "effect/Effect"
import type { Bundle } from "../../domain/files/Bundle.js"
import { LINK, parseTree, SUBMODULE } from "../../domain/files/gitTree.js"
import { UnsafeLink } from "../files.js"
import { Git, type GitFailed } from "../ports/Git.js"
import { readBlobs } from "./readBlobs.js"

const MOST_NESTED_LINKS = 8

/** The files at or below `paths` in a commit. Links are read as what they point at, as in the live harness. */
export const filesAt = Effect.fn("filesAt")(function* (
  repository: string,
  commit: string,
  paths: ReadonlyArray<string>,
) {
  const git = yield* Git
  const blobs: Array<{ path: string; executable: boolean; id: string }> = []

  const list = (
    tree: string,
    prefix: string,
    within: ReadonlyArray<string>,
    depth: number,
  ): Effect.Effect<void, GitFailed | UnsafeLink> =>
    Effect.gen(function* () {
      const { stdout } = yield* git.run(repository, [
        "--literal-pathspecs",
        "ls-tree",
        "-rz",
        "--full-tree",
        tree,
        "--",
        ...within,
      ])
      for (const { mode, id, path: name } of parseTree(stdout, "utf8").filter((item) => item.mode !== SUBMODULE)) {
        const path = prefix + name
        if (mode !== LINK) {
          blobs.push({ path, executable: mode === "100755", id })
          continue
        }
        const answer = yield* git.run(repository, ["cat-file", "--batch-check", "--follow-symlinks"], {
          stdin: `${commit}:${path}\n`,
        })
        const [target = "", type] = answer.stdout.toString().split(" ")
        if (type === "blob") blobs.push({ path, executable: false, id: target })
        else if (type === "tree" && depth < MOST_NESTED_LINKS) yield* list(target, `${path}/`, [], depth + 1)
        else {
          const fault =
            type === "tree"
              ? "points at a folder that holds it"
              : target === "symlink"
                ? "points outside the repository"
                : "points at nothing"
          return yield* new UnsafeLink({ path: `${commit.slice(0, 12)}:${path}`, fault })
        }
      }
    })
  yield* list(commit, "", paths, 0)

  const files: Bundle = yield* readBlobs(repository, blobs)
  return files
})
