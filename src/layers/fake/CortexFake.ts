import { join } from "node:path/posix"
import { createPatch } from "diff"
import * as Layer from "effect/Layer"
import * as Record from "effect/Record"
import type { AgentIdentity } from "../../domain/agent/AgentReport.js"
import type { Host } from "../../services/ports/Host.js"
import { ExecutorLocal } from "../ExecutorLocal.js"
import { AgentFake, type FakeBehaviour } from "./AgentFake.js"
import { type Files, FileSystemFake } from "./FileSystemFake.js"
import { GitFake } from "./GitFake.js"
import { HostFake } from "./HostFake.js"
import { type FakePrograms, ProcessFake } from "./ProcessFake.js"
import { StoreFake } from "./StoreFake.js"
import { TreesFake } from "./TreesFake.js"
import { type FakeShell, WorkspaceFake } from "./WorkspaceFake.js"

export interface FakeTask {
  readonly prompt: string
  /** The files as they are once fixed. */
  readonly fix: Files
  /** The text of check.sh. */
  readonly check: string
  /** Further lines of task.yaml. */
  readonly fields?: string
}

/** A repository at `/repo` with one commit, and the agent that works on it. */
export interface FakeWorld {
  readonly committed: Files
  /** Uncommitted files, such as candidates, live rules and `.evolve/config.yaml`. */
  readonly files?: Files
  /** By id. */
  readonly tasks: Readonly<Record<string, FakeTask>>
  readonly agent: FakeBehaviour
  readonly identity?: Partial<AgentIdentity>
  readonly shell?: FakeShell
  /** What can be started, in a workspace or outside one. */
  readonly programs?: FakePrograms
  readonly host?: Partial<Host["Type"]>
}

const ROOT = "/repo"
const COMMIT = "c0".repeat(20)

const patchOf = (before: Files, after: Files) =>
  Object.entries(after)
    .map(([path, text]) => {
      const hunks = createPatch(path, before[path] ?? "", text).replace(/^[^]*?(?=^@@)/m, "")
      return `--- ${path in before ? `a/${path}` : "/dev/null"}\n+++ b/${path}\n${hunks}`
    })
    .join("")

/** Every file of a world, by absolute path. */
export const filesOfWorld = ({ committed, files, tasks }: FakeWorld): Files => {
  const folders = Object.entries(tasks).map(([id, { check, fields = "", fix, prompt }]) => ({
    [`.evolve/tasks/${id}/task.yaml`]: `id: ${id}\nbase_sha: ${COMMIT}\n${fields}\n`,
    [`.evolve/tasks/${id}/prompt.txt`]: prompt,
    [`.evolve/tasks/${id}/check.sh`]: check,
    [`.evolve/tasks/${id}/fix.patch`]: patchOf(committed, fix),
  }))
  return Record.mapKeys(Object.assign({}, committed, ...folders, files) as Files, (path) => join(ROOT, path))
}

/** The fake ports of a world, without its files or an executor, for tests that put something in between. */
export const PortsFake = (world: FakeWorld) => {
  const repository = { root: ROOT, commits: { [COMMIT]: world.committed } }
  return Layer.mergeAll(
    HostFake(world.host),
    ProcessFake(world.programs),
    GitFake(repository),
    StoreFake,
    TreesFake,
    WorkspaceFake(repository, world.shell, world.programs),
    AgentFake(world.agent, world.identity),
  )
}

/** All that an experiment needs, with no process and no disk. The engine, grading and policies are the real ones. */
export const CortexFake = (world: FakeWorld) =>
  ExecutorLocal.pipe(Layer.provideMerge(PortsFake(world)), Layer.provideMerge(FileSystemFake(filesOfWorld(world))))
