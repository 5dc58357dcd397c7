import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import { stringify } from "yaml"
import { shopCandidates, shopFiles, shopRules, shopTasks } from "../../domain/demo/shop.js"
import { textFile } from "../../domain/files/Bundle.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { impersonalGit } from "../../domain/workspace/impersonalGit.js"
import { evaluate } from "../evolve/evaluate.js"
import { listFolder, writeBundle } from "../files.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"
import { note } from "../ports/Progress.js"
import { Workspace } from "../ports/Workspace.js"
import { openProject } from "../project/openProject.js"

const anonymous = impersonalGit("cortex demo", "demo@cortex.invalid", "2020-01-01T00:00:00Z")

const buildShop = Effect.fn("buildShop")(function* (root: string, sandboxRoot: string | undefined) {
  const git = yield* Git
  const host = yield* Host
  yield* writeBundle(root, shopFiles)
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "Start the shop"],
  ])
    yield* git.run(root, args, { env: anonymous })
  const [commit = ""] = yield* git.resolve(root, ["HEAD"])
  const settings = {
    agent: {
      name: "command",
      command: [host.node, join(host.packageRoot, "assets/demo/scripted-agent.mjs")],
      reports: ["loading", "cost"],
    },
    environment: { setup: "none", sandbox_root: sandboxRoot },
  }
  yield* writeBundle(root, [
    ...shopTasks(commit),
    ...shopCandidates,
    textFile(".evolve/config.yaml", stringify(settings)),
  ])
})

/**
 * Takes a helpful, an empty and a harmful rule through the real engine, with a scripted agent and no key.
 * The repository is removed afterwards, unless `keepIn` names a new folder for it.
 */
export const demo = Effect.fn("demo")(function* (keepIn?: string) {
  if (keepIn !== undefined && (yield* listFolder(keepIn)).length > 0) {
    return yield* new InvalidRequest({
      problem: `${keepIn} is not empty.`,
      remedy: "Name a new folder for the demo's repository.",
    })
  }
  const scratch = yield* (yield* FileSystem).makeTempDirectoryScoped({ prefix: "cortex-demo-" })
  const sandboxRoot = keepIn === undefined ? join(scratch, "sandboxes") : undefined
  if (sandboxRoot !== undefined)
    yield* Effect.addFinalizer(() => Effect.ignore(Effect.flatMap(Workspace, ({ clean }) => clean(sandboxRoot))))
  const root = keepIn ?? join(scratch, "shop")
  yield* buildShop(root, sandboxRoot)
  const project = yield* openProject(root)
  const results = yield* Effect.forEach(shopRules, ({ name, role, text }) =>
    note(`Evaluating the ${role} rule, ${name}`).pipe(
      Effect.zipRight(evaluate(project, { candidates: [name], theme: ["01", "02", "03"] })),
      Effect.map((score) => ({ candidate: name, role, text, verdict: score.verdict, score })),
    ),
  ).pipe(Effect.withRandom(Random.make("demo")))
  return { agent: "scripted", repository: keepIn ?? null, results }
}, Effect.scoped)
