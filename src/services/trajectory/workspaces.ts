import { basename, dirname, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { TreeEntry } from "../../domain/files/Tree.js"
import {
  type Changes,
  isGitData,
  leftOutOfSnapshots,
  type Snapshot,
  TREE_LIMITS,
} from "../../domain/trajectory/changes.js"
import { runFiles } from "../../domain/trajectory/layout.js"
import { type Change, type Entry, unifiedDiff } from "../../domain/workspace/Change.js"
import { impersonalGit } from "../../domain/workspace/impersonalGit.js"
import { digestFile, listTree } from "../digests.js"
import { Git } from "../ports/Git.js"
import { Trees } from "../ports/Trees.js"
import { digestEntries, listFixture } from "./fixture.js"
import { unlessMachineFault } from "./machineFaults.js"
import { makePrivateFolder } from "./privateRuntime.js"
import { ArmStopped, type Run } from "./Run.js"

const gitEnvironment = {
  ...impersonalGit("cortex trajectory", "trajectory@cortex.local", "2000-01-01T00:00:00Z"),
  GIT_DEFAULT_HASH: "sha1",
}

export const commitFixture = Effect.fn("commitFixture")(function* (folder: string) {
  const git = yield* Git
  const steps = [
    ["init", "-q", "-b", "main"],
    // Treating every file as large writes one pack, in place of a file for each object.
    ["-c", "core.bigFileThreshold=1", "-c", "pack.compression=1", "add", "-A"],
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
    if (kind === "file" && basename(path) === ".gitignore")
      ignoreFiles.set(path, yield* fs.readFileString(join(folder, path)))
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
    yield* fs.remove(join(to, path), { recursive: true }).pipe(unlessMachineFault(undefined))
  const present = changes.allowedFiles.flatMap((path) => after.get(path) ?? [])
  yield* Effect.forEach(new Set(present.map(({ path }) => dirname(join(to, path)))), makePrivateFolder)
  yield* (yield* Trees).copy(from, to, present)
})

const READ_BYTES = 2 ** 22
const DIFF_LENGTH = 2 ** 19

/** The arm's changes against the fixture, for people to read. Files past a few megabytes are only counted. */
export const describeChanges = Effect.fn("describeChanges")(function* (
  run: Run,
  workspace: string,
  changes: Changes,
  after: Snapshot,
) {
  const fs = yield* FileSystem
  const original = new Map(run.scenario.entries.map((entry) => [entry.path, entry]))
  const read = (folder: string, entry: TreeEntry | undefined) =>
    entry?.kind === "file"
      ? Effect.map(fs.readFile(join(folder, entry.path)), (content): Entry => ({
          kind: entry.mode & 0o100 ? "executable" : "file",
          content,
        }))
      : Effect.succeed(null)

  const shown: Array<Change> = []
  let room = READ_BYTES
  for (const path of changes.changedFiles) {
    const bytes = 1024 + (original.get(path)?.size ?? 0) + (after.get(path)?.size ?? 0)
    if (bytes > room) continue
    room -= bytes
    const before = yield* read(runFiles(run.folder).fixture, original.get(path))
    shown.push({ path, before, after: yield* read(workspace, after.get(path)) })
  }
  const left = changes.changedFiles.length - shown.length
  return unifiedDiff(shown, DIFF_LENGTH) + (left > 0 ? `[${left} more files changed]\n` : "")
})
