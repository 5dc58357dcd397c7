import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { BoundChart } from "../../domain/emulator/closure/Atlas.js"
import type { World } from "../../domain/emulator/contract/World.js"
import { fingerprintBytes, fingerprintValue } from "../../domain/emulator/fingerprint.js"
import { checksOf, TASK_CHECK } from "../../domain/emulator/runtime/oracles.js"
import { renderPacket } from "../../domain/emulator/runtime/packet.js"
import { stop } from "../../domain/emulator/Stop.js"
import type { Harness } from "../../domain/experiment/Harness.js"
import type { RolloutJob } from "../../domain/experiment/Job.js"
import { isWithin, textFile } from "../../domain/files/Bundle.js"
import { gradedChanges } from "../../domain/grading/gradedChanges.js"
import { fixOf, touchedFiles } from "../../domain/tasks/patch.js"
import type { Change } from "../../domain/workspace/Change.js"
import { Git } from "../ports/Git.js"
import { succeeded } from "../ports/Process.js"
import type { Snapshot } from "../ports/Workspace.js"
import { checkChanges, failedPrecondition, prepareJob } from "../rollout/runCheck.js"
import { boundFiles, conditionsFor, type Setting } from "./Setting.js"

type Repository = NonNullable<World["repository"]>

export interface GitChart extends BoundChart {
  readonly world: World & { readonly repository: Repository }
}

export const isGitChart = (bound: BoundChart): bound is GitChart => bound.world?.repository !== undefined

const worldFile = ({ chart, ref }: BoundChart) => chart.environment.reset.recipe_ref ?? ref

/** A git world is a repository task, so it is prepared and graded as one. */
const jobOf = (setting: Setting, { chart, world }: GitChart, harness: Harness, commit: string): RolloutJob => {
  const { atlas, place } = setting
  const conditions = conditionsFor(setting, atlas.contract.actor)
  const folder = world.evaluator.task_ref ?? ""
  const taskFiles = world.closure.assets
    .filter(({ ref }) => isWithin(ref, folder))
    .map(({ ref }) => ({ ref, path: ref.slice(folder.length + 1) }))
  const fixtures = boundFiles(atlas, world.reset.fixtures)
  const setup = world.reset.dependency_setup.map((line) => `(${line})`).join(" && ") || conditions.environment.setup
  return {
    repository: resolve(place.folder, world.repository.url),
    task: {
      id: chart.chart_id,
      title: chart.title,
      baseSha: commit,
      prompt: renderPacket(chart, atlas.closure.files),
      exclusive: null,
      holdout: false,
      files: boundFiles(atlas, taskFiles),
    },
    harness: {
      ...harness,
      owns: [...harness.owns, ...fixtures.map(({ path }) => path)],
      files: [...harness.files, ...fixtures],
    },
    conditions: { ...conditions, environment: { ...conditions.environment, setup } },
  }
}

const pin = Effect.fn("pin")(function* ({ place }: Setting, bound: GitChart) {
  const git = yield* Git
  const { url, commit: named, tree: expected } = bound.world.repository
  const folder = resolve(place.folder, url)
  const lost = (field: string, detail: string) =>
    stop("world_not_reconstructable", worldFile(bound), `repository.${field}`, detail)
  const [commit = ""] = yield* Effect.mapError(git.resolve(folder, [named]), () =>
    lost("commit", `${folder} does not hold the commit ${named}`),
  )
  const tree = (yield* git.run(folder, ["rev-parse", `${commit}^{tree}`])).stdout.toString().trim()
  return expected === undefined || expected === tree
    ? { commit, tree }
    : yield* lost("tree", `the commit's tree is ${tree}`)
})

const digestOf = ({ path, after }: Change) =>
  `${path} ${after ? `${after.kind} ${fingerprintBytes(after.content)}` : "removed"}`

/** A fresh workspace with the world's reset applied, and the fingerprint of what it then holds. */
export const resetGitWorld = Effect.fn("resetGitWorld")(function* (
  setting: Setting,
  bound: GitChart,
  harness: Harness,
) {
  const { reset } = bound.world
  const lost = (field: string, detail: string) => stop("world_not_reconstructable", worldFile(bound), field, detail)
  const pinned = yield* pin(setting, bound)
  const job = jobOf(setting, bound, harness, pinned.commit)
  const snapshot = yield* Effect.mapError(prepareJob(job), ({ message }) => lost("reset.dependency_setup", message))
  const unready = yield* failedPrecondition(snapshot, job)
  if (unready !== undefined) return yield* lost("evaluator.task_ref", `precondition.sh failed: ${unready.output}`)

  const view = yield* snapshot.open
  for (const [field, lines] of [
    ["reset.commands", reset.commands],
    ["reset.expected_prestate.assertions", reset.expected_prestate.assertions],
  ] as const) {
    for (const line of lines) {
      if (!succeeded(yield* view.run({ argv: ["bash", "-c", line], timeoutMs: job.conditions.check_timeout_s * 1000 })))
        return yield* lost(field, `\`${line}\` failed`)
    }
  }
  const changes = view.changes(touchedFiles(job.task))
  const prestate = (yield* changes).map(digestOf).sort()
  const fixtures = boundFiles(setting.atlas, reset.fixtures).map(({ path, content }) => [
    path,
    fingerprintBytes(content),
  ])
  return {
    ...pinned,
    job,
    box: view,
    fingerprint: fingerprintValue({ tree: pinned.tree, fixtures, prestate }),
    /** Checks whatever the actor has left, in other workspaces. */
    grade: Effect.flatMap(changes, (made) => grade(snapshot, job, bound, made, new Set(prestate))),
  }
})

const shellWord = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`

const grade = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  job: RolloutJob,
  bound: GitChart,
  changes: ReadonlyArray<Change>,
  prestate: ReadonlySet<string>,
) {
  const { task, conditions } = job
  const cacheDirs = conditions.environment.cache_dirs
  const graded = gradedChanges(changes, { fix: fixOf(task), cacheDirs }).changes
  const commands = new Map<string, boolean>()
  const outputs: Array<string> = []
  for (const { oracle, field, file } of checksOf(bound)) {
    if (oracle.argv === undefined) continue
    const isTasks = oracle.id === TASK_CHECK && bound.world.evaluator.task_ref !== undefined
    const own = { ...task, files: [textFile("check.sh", `exec ${oracle.argv.map(shellWord).join(" ")}\n`)] }
    const check_timeout_s = oracle.timeout ?? conditions.check_timeout_s
    const check = {
      ...job,
      task: isTasks ? task : own,
      conditions: { ...conditions, check_timeout_s },
    }
    const { outcome, output, started } = yield* checkChanges(snapshot, check, graded)
    // A check that cannot run or hangs even without the actor's changes says nothing about them.
    const stuck = outcome === "timeout" || (outcome === "cannot_run" && !isTasks)
    if (!started || (stuck && (yield* checkChanges(snapshot, check, [])).outcome === outcome))
      return yield* stop("oracle_gap", file, field, `${oracle.id} gives no verdict: ${output.slice(-300)}`)
    commands.set(oracle.id, outcome === "pass")
    outputs.push(`${oracle.id}: ${outcome}\n${output}`)
  }
  const own = changes.filter(
    (change) => !prestate.has(digestOf(change)) && !change.path.split("/").some((part) => cacheDirs.includes(part)),
  )
  return { changes: own, commands, account: outputs.join("\n") }
})
