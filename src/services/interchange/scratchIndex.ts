import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { Git } from "../ports/Git.js"

/** Runs git on a throwaway index that holds `commit`, with `folder` as the working tree. */
export const scratchIndex = Effect.fn("scratchIndex")(function* (root: string, commit: string, folder: string) {
  const git = yield* Git
  const scratch = yield* (yield* FileSystem).makeTempDirectoryScoped({ prefix: "cortex-index-" })
  const gitDir = (yield* git.run(root, ["rev-parse", "--absolute-git-dir"])).stdout.toString().replace(/\n$/, "")
  const env = { GIT_DIR: gitDir, GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: folder }
  const plain = ["core.sparseCheckout=false", "core.splitIndex=false", "core.autocrlf=false"].flatMap((one) => [
    "-c",
    one,
  ])
  const run = (...args: ReadonlyArray<string>) => git.run(folder, ["--literal-pathspecs", ...plain, ...args], { env })
  yield* run("read-tree", commit)
  return run
})
