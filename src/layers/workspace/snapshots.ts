import * as fs from "node:fs"
import { dirname, join } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { sessionFolders } from "../../domain/agent/homes.js"
import { hashBundle } from "../../domain/files/Bundle.js"
import { fingerprintOf } from "../../domain/files/digest.js"
import type { Change } from "../../domain/workspace/Change.js"
import { installPlan } from "../../domain/workspace/installPlan.js"
import { Git } from "../../services/ports/Git.js"
import { Host } from "../../services/ports/Host.js"
import { Process } from "../../services/ports/Process.js"
import { note } from "../../services/ports/Progress.js"
import { type Snapshot, type Start, WorkspaceFailed } from "../../services/ports/Workspace.js"
import { sealedSurroundings } from "./boxes.js"
import { captureChanges } from "./capture.js"
import { onDisk, realPath, storageFailed } from "./disk.js"
import { buildHarness, buildTree, EXCLUDE, filesOf, gradingOf, type Neighbour, type TreeFacts } from "./gitLayers.js"
import { install, type Installation, relocate } from "./install.js"
import { remembering } from "./remembering.js"
import { readSource, type Source } from "./source.js"
import type { Storage } from "./storage.js"
import { applyChanges, openStack } from "./views.js"

/** Raise it when the layers change shape. */
const FORMAT = 2

const nameOf = (kind: string, ...inputs: ReadonlyArray<unknown>) => `${kind}-${fingerprintOf([FORMAT, ...inputs])}`

/** Agents read instructions from every folder above their own, and only bubblewrap can take those away. */
const refuseParentInstructions = (folder: string): Effect.Effect<void, WorkspaceFailed> => {
  const names = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules"]
  const found = names.map((name) => join(folder, name)).find((path) => fs.existsSync(path))
  if (found === undefined) return folder === dirname(folder) ? Effect.void : refuseParentInstructions(dirname(folder))
  return new WorkspaceFailed({
    step: "isolation",
    detail: `${found} lies above the workspaces, so every agent would read it.`,
    remedy: `Set environment.sandbox_root to a folder outside ${folder}.`,
  })
}

const readFacts = (tree: string) => JSON.parse(fs.readFileSync(join(tree, "facts.json"), "utf8")) as TreeFacts

/** Gives `Workspace.prepare`, which remembers what it learns of repositories and of the machine. */
export const makePreparer = Effect.gen(function* () {
  // Without the layer's scope, which would keep every workspace until the process ends.
  const context = Context.pick(Host, Process, Git)(yield* Effect.context<Host | Process | Git>())
  const [host, git, child] = [yield* Host, yield* Git, yield* Process]
  const remember = remembering()
  const failedInstalls = new Map<string, WorkspaceFailed>()

  const runtimes = Effect.forEach(["node", "python3", "go"], (name) =>
    Effect.map(child.which(name), (path) => path && realPath(path)),
  )

  let latest: { readonly name: string; readonly items: Neighbour["items"] } | undefined
  const obtainTree = (storage: Storage, name: string, source: Source, commit: string, owns: ReadonlyArray<string>) =>
    storage.obtain([name], (draft) =>
      Effect.gen(function* () {
        const previous = latest
        const entry = previous && (yield* storage.find(previous.name))
        const neighbour = previous && entry !== undefined ? { files: filesOf(entry), items: previous.items } : undefined
        latest = { name, items: yield* buildTree(draft, source, commit, owns, neighbour) }
      }),
    )

  /** Nothing when there is nothing to install. */
  const obtainDependencies = Effect.fnUntraced(function* (
    tree: string,
    commit: string,
    rest: Omit<Installation, "script">,
  ) {
    const { setup, cache_dirs, rollout_env } = rest.environment
    const plan = yield* remember(
      ["plan", tree, setup],
      onDisk(() => {
        const texts = readFacts(tree).manifests.map(
          (path) => [path, fs.readFileSync(join(filesOf(tree), path))] as const,
        )
        return installPlan(setup, new Map(texts.map(([path, bytes]) => [path, new TextDecoder().decode(bytes)])))
      }),
    )
    if (plan === undefined) return undefined
    const machine = [host.platform, host.arch, process.versions.modules, yield* remember(["runtimes"], runtimes)]
    const inputs = [plan.script, cache_dirs, rollout_env, machine, rest.bwrap === undefined]
    const own = nameOf("deps", inputs, tree)
    const shared = plan.sharedAs === null ? own : nameOf("deps", inputs, plan.sharedAs)
    return yield* rest.storage.obtain([shared, own], (draft) =>
      Effect.gen(function* () {
        const failure = failedInstalls.get(shared)
        if (failure !== undefined) return yield* failure
        yield* note(`Installing the dependencies of ${commit.slice(0, 7)}`)
        // Anything more was built from this commit's source, which another commit must not see.
        return (yield* install(draft, { ...rest, script: plan.script })) ? shared : own
      }).pipe(
        Effect.tapError((error) => Effect.sync(() => error.step === "setup" && failedInstalls.set(shared, error))),
      ),
    )
  })

  return Effect.fn("Workspace.prepare")(function* (storage: Storage, bwrap: string | undefined, start: Start) {
    const { repository, harness, environment } = start
    const source = yield* remember(["source", repository], readSource(repository))
    const resolving = git.resolve(repository, [start.commit])
    const [commit = ""] = yield* /^[0-9a-f]{7,}$/.test(start.commit)
      ? remember(["commit", repository, start.commit], resolving)
      : resolving
    const hidden = [...source.folders, ...start.hidden, ...Object.values(sessionFolders(host)), storage.root]
    const surroundings = yield* remember(
      ["surroundings", bwrap, hidden, environment.expose],
      onDisk(() => sealedSurroundings(host, bwrap, hidden, environment.expose)),
    )
    if (bwrap === undefined) yield* refuseParentInstructions(join(storage.root, "workspaces"))

    // A submodule that is fetched later makes another tree.
    const modules = yield* onDisk(
      () => fs.statSync(join(source.gitFolder, "modules"), { throwIfNoEntry: false })?.mtimeMs,
    )
    const inputs = [commit, harness.owns, modules]
    const tree = yield* obtainTree(storage, nameOf("tree", inputs), source, commit, harness.owns)
    const treeFiles = filesOf(tree.entry)
    if (tree.built) {
      for (const path of (yield* onDisk(() => readFacts(tree.entry))).absentSubmodules)
        yield* note(`The submodule ${path} is not checked out here, so it is empty in workspaces too`)
    }
    const armName = nameOf(
      "arm",
      inputs,
      hashBundle(harness.files),
      harness.files.map(({ executable }) => executable),
    )
    const arm = yield* storage.obtain([armName], (draft) => buildHarness(draft, source, treeFiles, harness))
    // Installs are shared between arms, so they get the commit without a harness.
    const dependencies = yield* obtainDependencies(tree.entry, commit, {
      storage,
      bwrap,
      source,
      layers: [treeFiles, gradingOf(tree.entry)],
      path: surroundings.sealed?.path ?? [],
      environment,
    })
    if ([tree, arm, dependencies].some((layer) => layer?.built)) yield* storage.trim(environment.cache_max_mb * 2 ** 20)

    const installed = dependencies === undefined ? [] : [filesOf(dependencies.entry)]
    const open = Effect.fnUntraced(function* (...top: ReadonlyArray<string>) {
      const layers = [treeFiles, ...installed, filesOf(arm.entry), ...top]

      const stack = yield* openStack(storage, surroundings, layers, { UV_NO_SYNC: "1", ...environment.rollout_env })
      if (dependencies !== undefined && bwrap === undefined)
        yield* onDisk(() => relocate(dependencies.entry, stack.written))
      return stack
    }, Effect.provide(context))

    return {
      open: Effect.map(open(), ({ box, written }) => ({
        ...box,
        hidden,
        changes: (wanted: ReadonlyArray<string>) =>
          Effect.tryPromise({
            try: async () => {
              const exclude = fs.readFileSync(join(installed[0] ?? treeFiles, EXCLUDE), "utf8")
              const tracked = [filesOf(arm.entry), treeFiles]
              return captureChanges({ written, overlay: bwrap !== undefined, tracked, exclude, wanted })
            },
            catch: storageFailed,
          }),
      })),
      openForGrading: (changes: ReadonlyArray<Change>) =>
        open(gradingOf(tree.entry)).pipe(
          Effect.tap((stack) => applyChanges(stack, changes)),
          Effect.map(({ box }) => box),
        ),
    } satisfies Snapshot
  }, Effect.provide(context))
})
