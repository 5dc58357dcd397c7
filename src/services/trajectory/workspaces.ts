import { basename, dirname, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { TreeEntry } from "../../domain/files/Tree.js"
import { type Changes, isGitData, leftOutOfSnapshots, type Snapshot, TREE_LIMITS } from "../../domain/trajectory/changes.js"
import { runFiles } from "../../domain/trajectory/layout.js"
import { digestFile, listTree } from "../digests.js"
import { Git } from "../ports/Git.js"
import { Trees } from "../ports/Trees.js"
import { digestEntries, listFixture } from "./fixture.js"
import { makePrivateFolder } from "./privateRuntime.js"
import { ArmStopped, type Run } from "./Run.js"

const identity = (role: string) => ({
  [`GIT_${role}_NAME`]: "cortex trajectory",
  [`GIT_${role}_EMAIL`]: "trajectory@cortex.local",
  [`GIT_${role}_DATE`]: "2000-01-01T00:00:00Z",
})

/** Nothing of the operator's may shape the commit, which is the same on every machine. */
const gitEnvironment = {
  ...identity("AUTHOR"),
  ...identity("COMMITTER"),
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_ATTR_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_CONFIG_PARAMETERS: "",
  GIT_DEFAULT_HASH: "sha1",
  XDG_CONFIG_HOME: "/dev/null",
}

export const commitFixture = Effect.fn("commitFixture")(function* (folder: string) {
  const git = yield* Git
  const steps = [
    ["init", "-q", "-b", "main"],
    ["add", "-A"],
    ["commit", "-q", "--allow-empty", "-m", "scenario fixture"],
  ]
  for (const args of steps) yield* git.run(folder, args, { env: gitEnvironment })
})

/** A new copy of the frozen fixture, proven to be what the manifest pins. */
export const copyFixture = Effect.fn("copyFixture")(function* (run: Run, folder: string) {
  const frozen = runFiles(run.folder).fixture
  const entries = yield* listFixture(frozen)
  yield* (yield* Trees).copy(frozen, folder, entries)
  if ((yield* digestEntries(folder, entries)) !== run.provenance.repositoryDigest)
    return yield* new ArmStopped({ reason: "the frozen fixture has changed" })
})

const snapshotOf = Effect.fnUntraced(function* (folder: string, entries: ReadonlyArray<TreeEntry>) {
  const files = new Map<string, TreeEntry & { digest: string }>()
  for (const entry of entries) {
    if (entry.kind === "file") files.set(entry.path, { ...entry, digest: yield* digestFile(join(folder, entry.path)) })
    // Small files never leave the thread, and the deadline's timer must get its turn.
    if (files.size % 1000 === 999) yield* Effect.sleep(1)
  }
  return files as Snapshot
})

/** Snapshots a workspace before its arm runs. `again` does so afterwards, under the ignore rules of now. */
export const watchWorkspace = Effect.fn("watchWorkspace")(function* (run: Run, folder: string) {
  const fs = yield* FileSystem
  const entries = yield* listTree(folder, TREE_LIMITS, isGitData)
  const ignoreFiles = new Map<string, string>()
  for (const { path, kind } of entries)
    if (kind === "file" && basename(path) === ".gitignore") ignoreFiles.set(path, yield* fs.readFileString(join(folder, path)))
  const leftOut = leftOutOfSnapshots(run.scenario.manifest, new Set(entries.map(({ path }) => path)), ignoreFiles)
  return {
    before: yield* snapshotOf(folder, entries),
    again: Effect.flatMap(listTree(folder, TREE_LIMITS, leftOut), (now) => snapshotOf(folder, now)),
  }
})

/** Carries the allowed additions, edits and deletions, and nothing else, from an arm's workspace. */
export const overlay = Effect.fn("overlay")(function* (from: string, to: string, changes: Changes, after: Snapshot) {
  const fs = yield* FileSystem
  // Deepest first, so that a folder which became a file is emptied before it goes.
  for (const path of changes.allowedFiles.toReversed())
    yield* Effect.ignore(fs.remove(join(to, path), { recursive: true }))
  const present = changes.allowedFiles.flatMap((path) => after.get(path) ?? [])
  yield* Effect.forEach(new Set(present.map(({ path }) => dirname(join(to, path)))), makePrivateFolder)
  yield* (yield* Trees).copy(from, to, present)
})

const DIFF_BYTES = 2 ** 20

/** The arm's changes for people to read. It uses the oracle workspace's repository, which the arm never had. */
export const describeChanges = Effect.fn("describeChanges")(function* (
  workspace: string,
  oracleWorkspace: string,
  changes: Changes,
  after: Snapshot,
) {
  if (changes.changedFiles.length === 0) return ""
  const git = yield* Git
  const scratch = yield* (yield* FileSystem).makeTempDirectoryScoped({ directory: dirname(oracleWorkspace) })
  const repository = join(oracleWorkspace, ".git")
  const env = { ...gitEnvironment, GIT_DIR: repository, GIT_WORK_TREE: workspace, GIT_INDEX_FILE: join(scratch, "index") }
  let room = DIFF_BYTES
  const shown = changes.changedFiles.filter((path) => {
    const size = after.get(path)?.size ?? 0
    return size <= room && (room -= size) >= 0
  })
  yield* git.run(workspace, ["read-tree", "HEAD"], { env })
  yield* git.run(workspace, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
    env,
    stdin: shown.map((path) => `${path}\0`).join(""),
  })
  const { stdout } = yield* git.run(workspace, ["-c", "core.bigFileThreshold=1m", "diff", "--cached", "HEAD"], { env })
  return stdout.subarray(0, 2 * DIFF_BYTES).toString()
}, Effect.scoped)
