import * as Effect from "effect/Effect"
import type { Bundle } from "../../domain/files/Bundle.js"
import { Git } from "../ports/Git.js"

/** The files of a commit, read from git's objects and never from the working tree. */
export const commitFiles = Effect.fn("commitFiles")(function* (root: string, commit: string) {
  const git = yield* Git
  const listing = (yield* git.run(root, ["ls-tree", "-r", "-z", commit])).stdout.toString()
  const entries = new Map(
    [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)].map(([, mode = "", id = "", path = ""]) => [
      path,
      { mode, id },
    ]),
  )
  const isRegular = (path: string) => entries.get(path)?.mode.startsWith("100") === true
  return {
    paths: [...entries.keys()],
    submodules: [...entries].flatMap(([path, { mode }]) => (mode === "160000" ? [path] : [])),
    has: (path: string) => entries.has(path),
    isRegular,
    /** Those of the paths that are regular files. */
    read: Effect.fnUntraced(function* (paths: ReadonlyArray<string>) {
      const wanted = [...new Set(paths)].filter(isRegular)
      const stdin = wanted.map((path) => `${entries.get(path)?.id}\n`).join("")
      const { stdout } = yield* git.run(root, ["cat-file", "--batch=%(objectsize)"], { stdin })
      let offset = 0
      return wanted.map((path) => {
        const start = stdout.indexOf("\n", offset) + 1
        const end = start + Number(stdout.toString("latin1", offset, start))
        offset = end + 1
        return { path, executable: entries.get(path)?.mode === "100755", content: stdout.subarray(start, end) }
      }) as Bundle
    }),
  }
})
