// One contract for each port, held by its live layer and by its fake.
import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, it } from "vitest"
import { textFile } from "../../src/domain/files/Bundle.js"
import { Settings } from "../../src/domain/settings/Settings.js"
import { entryText } from "../../src/domain/workspace/Change.js"
import { Agent, Git, Process, Store, Workspace } from "../../src/index.js"
import * as Fake from "../../src/layers/fake/index.js"
import * as Live from "../../src/layers/index.js"
import { digestTree, listTree } from "../../src/services/digests.js"
import { writeBundle } from "../../src/services/files.js"
import { Trees } from "../../src/services/ports/Trees.js"
import { sandbox } from "../support/sandbox.js"

const committed = { "a.txt": "old\n", "CLAUDE.md": "stale\n", ".evolve/lessons.md": "secret\n" }

const live = () => {
  const repo = sandbox()
  const commit = repo.commit(committed)
  const host = Fake.HostFake({
    env: repo.env,
    cwd: repo.root,
    home: repo.home,
    temp: repo.folder,
    node: process.execPath,
  })
  const machine = Layer.mergeAll(Live.GitLive, Live.StoreLive, Live.TreesLive).pipe(
    Layer.provideMerge(Live.ProcessLive),
    Layer.provideMerge(Layer.merge(host, Live.FileSystemLive)),
  )
  return { root: repo.root, outside: repo.folder, commit, layer: Layer.provideMerge(Live.RolloutsLive, machine) }
}

const fake = () => {
  const commit = "ab".repeat(20)
  const repository = { root: "/out/repo", commits: { [commit]: committed } }
  const ports = Layer.mergeAll(
    Fake.GitFake(repository),
    Fake.StoreFake,
    Fake.TreesFake,
    Fake.WorkspaceFake(repository),
    Fake.ProcessFake({ cat: ({ stdin }) => ({ stdout: stdin }), false: () => ({ code: 1 }) }),
    Fake.AgentFake(({ prompt }) => ({ edits: { "a.txt": prompt } })),
  )
  return {
    root: repository.root,
    outside: "/out",
    commit,
    layer: Layer.provideMerge(ports, Fake.FileSystemFake({ "/out/repo/a.txt": "old\n" })),
  }
}

describe.each(Object.entries({ live, fake }))("%s", (_, make) => {
  const holds = (name, contract) =>
    it(name, () => {
      const { layer, ...place } = make()
      return Effect.gen(() => contract(place)).pipe(Effect.scoped, Effect.provide(layer), Effect.runPromise)
    })

  holds("FileSystem", function* ({ root }) {
    const fs = yield* FileSystem
    const reason = (effect) => Effect.map(Effect.flip(effect), (error) => error.reason)
    yield* fs.makeDirectory(join(root, "x/y"), { recursive: true })
    yield* fs.writeFileString(join(root, "x/y/z"), "é", { mode: 0o700 })
    yield* fs.rename(join(root, "x/y"), join(root, "x/w"))
    expect(yield* fs.readDirectory(join(root, "x"), { recursive: true })).toEqual(["w", "w/z"])
    const { mode, size, type } = yield* fs.stat(join(root, "x/w/z"))
    expect([mode & 0o777, size, type]).toEqual([0o700, 2n, "File"])
    for (const read of [fs.readFile, fs.readFileString, fs.readDirectory, fs.realPath, fs.stat])
      expect(yield* reason(read(join(root, "x/y/z")))).toBe("NotFound")
    expect(yield* reason(fs.writeFileString(join(root, "no/parent"), ""))).toBe("NotFound")
    expect(yield* reason(fs.readFile(join(root, "x")))).toBe("BadResource")
    expect(yield* reason(fs.makeDirectory(join(root, "x")))).toBe("AlreadyExists")
    yield* fs.remove(join(root, "x"), { recursive: true })
    expect(yield* fs.exists(join(root, "x/w"))).toBe(false)
  })

  holds("Store", function* ({ root }) {
    const store = yield* Store
    const [log, lock] = ["new/log", "new/lock"].map((path) => join(root, path))
    yield* store.write(log, "whole\nto")
    yield* (yield* store.appender(log))("next")
    expect(yield* (yield* FileSystem).readFileString(log)).toBe("whole\nto\nnext\n")
    yield* Effect.scoped(
      Effect.gen(function* () {
        yield* store.lock(lock, { activity: "one" })
        expect([yield* store.isLocked(lock), (yield* Effect.flip(store.lock(lock, { activity: "two" })))._tag]).toEqual(
          [true, "Busy"],
        )
      }),
    )
    expect(yield* store.isLocked(lock)).toBe(false)
    for (const activity of ["one", "two"]) yield* store.lock(lock, { activity, shared: true })
  })

  holds("Git", function* ({ commit, outside, root }) {
    const git = yield* Git
    expect([yield* git.root(root), yield* git.resolve(root, ["HEAD", commit.slice(0, 7)])]).toEqual([
      root,
      [commit, commit],
    ])
    expect((yield* git.run(root, ["ls-files", "-z"])).stdout.toString()).toBe(".evolve/lessons.md\0CLAUDE.md\0a.txt\0")
    const refusals = yield* Effect.forEach(
      [git.root(outside), git.resolve(root, ["1234567"]), git.run(root, ["nonsense"])],
      Effect.flip,
    )
    expect(refusals.map(({ _tag }) => _tag)).toEqual(["NotARepository", "UnknownRevision", "GitFailed"])
  })

  holds("Trees", function* ({ outside }) {
    const [from, to] = [join(outside, "from"), join(outside, "to")]
    yield* writeBundle(from, [textFile("a.b", "1"), textFile("a/run", "2", true), textFile("left/out", "3")])
    const limits = { fileBytes: 9, totalBytes: 9, entries: 9, pathBytes: 99 }
    const entries = yield* listTree(from, limits, ({ path }) => path === "left")
    expect(entries.map(({ kind, path }) => `${kind} ${path}`)).toEqual(["directory a", "file a/run", "file a.b"])
    const trees = yield* Trees
    yield* trees.copy(from, to, entries)
    expect(yield* digestTree(to, yield* listTree(to, limits))).toBe(yield* digestTree(from, entries))
    expect(yield* trees.hash(["1", "2"])).toBe(yield* trees.hash(["1", { file: join(to, "a/run") }]))
  })

  holds("Process", function* ({ root }) {
    const { run, which } = yield* Process
    const start = (name) => run({ argv: [name], cwd: root, env: { PATH: "/usr/bin:/bin" }, stdin: "in" })
    expect((yield* start("cat")).stdout.toString()).toBe("in")
    expect([(yield* start("false")).exit, (yield* start("no-such")).exit._tag]).toEqual([
      { _tag: "Exited", code: 1 },
      "NotStarted",
    ])
    expect([yield* which("cat"), yield* which("no-such")]).toEqual([expect.stringMatching(/\/cat$/), undefined])
  })

  holds("Workspace and Agent", function* ({ commit, outside, root }) {
    const defaults = Settings.make()
    const environment = { ...defaults.environment, sandbox_root: join(outside, "sandboxes") }
    const harness = { owns: ["CLAUDE.md"], files: [textFile("CLAUDE.md", "live\n")], model: "" }
    const snapshot = yield* (yield* Workspace).prepare({ repository: root, commit, harness, environment, hidden: [] })
    const passes = Effect.fnUntraced(function* (box, script) {
      yield* box.writeScratch([textFile("check.sh", script)])
      return (yield* box.run({ argv: ["bash", join(box.scratch, "check.sh")] })).exit.code === 0
    })

    const view = yield* snapshot.open
    expect([
      yield* passes(view, "grep -q live CLAUDE.md"),
      yield* passes(view, "grep -q secret .evolve/lessons.md"),
    ]).toEqual([true, false])
    const conditions = {
      environment,
      agent: { ...defaults.agent, name: "command", command: ["sh", "-c", "cat > a.txt"] },
    }
    expect((yield* (yield* Agent).run(view, { conditions, harness, prompt: "new", timeoutMs: 60_000 })).ending).toBe(
      "completed",
    )
    const changes = yield* view.changes([])
    expect(changes.map(({ after, before, path }) => [path, entryText(before), entryText(after).trim()])).toEqual([
      ["a.txt", "old\n", "new"],
    ])
    expect(yield* passes(yield* snapshot.openForGrading(changes), "grep -q new a.txt")).toBe(true)
    expect(yield* passes(yield* snapshot.open, "grep -q old a.txt")).toBe(true)
  })
})
