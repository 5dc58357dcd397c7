import { join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { ignoredByInit, type Project } from "../../domain/Project.js"
import { changedLines, type FilePatch, joinPatches, splitPatch } from "../../domain/tasks/patch.js"
import { ifMissing } from "../files.js"
import { Git } from "../ports/Git.js"
import { harnessPaths } from "../project/liveHarness.js"

/** A patch that applies anywhere, whatever the user's git configuration says about diffs. */
export const portableDiff = [
  "diff",
  "--binary",
  "--no-renames",
  "--no-ext-diff",
  "--no-textconv",
  "--submodule=short",
  "--ignore-submodules=dirty",
  "--unified=3",
  "--src-prefix=a/",
  "--dst-prefix=b/",
]

/** A copy of the index that also lists untracked files, so that the user's own staging stays as it is. */
const indexWithNewFiles = Effect.fn("indexWithNewFiles")(function* (root: string) {
  const fs = yield* FileSystem
  const git = yield* Git
  const copy = join(yield* fs.makeTempDirectoryScoped({ prefix: "cortex-index-" }), "index")
  const index = resolve(root, (yield* git.run(root, ["rev-parse", "--git-path", "index"])).stdout.toString().trimEnd())
  const info = yield* fs.stat(index).pipe(ifMissing(undefined))
  if (info !== undefined) {
    yield* fs.copyFile(index, copy)
    // Git trusts the size and time of files older than the index, so a newer copy would hide a recent edit.
    const written = Option.getOrElse(info.mtime, () => new Date(1000))
    yield* fs.utimes(copy, written, written)
  }
  const env = { GIT_INDEX_FILE: copy }
  // In a sparse checkout, git would leave out new files that lie outside its patterns.
  const add = [
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.sparseCheckout=false",
    "add",
    "--intent-to-add",
    "--ignore-errors",
    "--",
    ".",
  ]
  yield* git.run(root, add, { env, accept: [1] })
  return env
})

/** The lines that `cortex init` adds. It also ends an open last line, which shows as that line lost and gained. */
const isInitsEdit = (file: FilePatch): boolean => {
  if (file.path !== ".gitignore" || file.change === "delete") return false
  const theirs = (sign: "+" | "-") =>
    changedLines(file, sign).filter((line) => sign === "-" || !ignoredByInit.includes(line))
  return (
    changedLines(file, "+").some((line) => line.startsWith(".evolve/")) &&
    theirs("+").join("\n") === theirs("-").join("\n")
  )
}

/**
 * The change from `base` to `head`, or to the working tree with its new files. The harness and `.evolve/` are the
 * experiment, not the fix, and `.env` files hold secrets, so all three stay out.
 */
export const fixPatch = Effect.fn("fixPatch")(function* (
  project: Project,
  { base, head }: { readonly base: string; readonly head?: string | undefined },
) {
  const git = yield* Git
  const commits = yield* git.resolve(project.root, head === undefined ? [base] : [base, head])
  const env = head === undefined ? yield* indexWithNewFiles(project.root) : {}
  const excluded = [
    ...[".evolve", ".claude", ...harnessPaths(project.settings)].map((path) => `:(exclude,literal)${path}`),
    ...["**/.env", "**/.env.local", "**/.env.*.local"].map((glob) => `:(exclude,glob)${glob}`),
  ]
  const { stdout } = yield* git.run(project.root, [...portableDiff, ...commits, "--", ".", ...excluded], { env })
  const files = splitPatch(stdout)
  return files.some(isInitsEdit) ? Buffer.from(joinPatches(files.filter((file) => !isInitsEdit(file)))) : stdout
}, Effect.scoped)
