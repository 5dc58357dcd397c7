import { dirname, join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { settledRows } from "../../domain/experiment/Log.js"
import { fixedPlan } from "../../domain/experiment/Policy.js"
import type { Row } from "../../domain/experiment/Row.js"
import { InvalidRequest, LimitExceeded } from "../../domain/Refusal.js"
import { knownSecrets } from "../../domain/secrets/mask.js"
import type { EnvironmentSettings } from "../../domain/settings/environment.js"
import { isOwnScript } from "../../domain/trajectory/argv.js"
import { TrajectoryResult } from "../../domain/trajectory/ArmReport.js"
import { isApproved } from "../../domain/trajectory/environment.js"
import { digestOf } from "../../domain/trajectory/hashedJson.js"
import { runFiles } from "../../domain/trajectory/layout.js"
import { armNames, armsOf } from "../../domain/trajectory/Manifest.js"
import type { RunHeader } from "../../domain/trajectory/Provenance.js"
import { unmetRequirements } from "../../domain/trajectory/ranking.js"
import { buildReport, outcomeOf, planOf } from "../../domain/trajectory/Report.js"
import { manifestJson, oracleDigest } from "../../domain/trajectory/request.js"
import { readLog } from "../experiment/readLog.js"
import { runExperiment } from "../experiment/runExperiment.js"
import { Host } from "../ports/Host.js"
import { Process } from "../ports/Process.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { Workspace } from "../ports/Workspace.js"
import { beginRun, continueRun, neverBegan } from "./beginRun.js"
import { openLauncher } from "./openLauncher.js"
import { openScenario } from "./openScenario.js"
import { pinOracles } from "./oracles.js"
import { findOperatorFolders, readOperatorConfig } from "./privateRuntime.js"
import type { Run } from "./Run.js"
import { runArm } from "./runArm.js"
import { futureRealPath, locateRun } from "./runFolder.js"

export class NotApproved extends Schema.TaggedError<NotApproved>()("NotApproved", {}) {
  override get message() {
    return "A trajectory run executes the launcher and the manifest's oracle commands, and has not been approved."
  }
  get remedy() {
    return "Read both files, then set CORTEX_APPROVE_TRAJECTORY=1 for this command."
  }
}

export interface TrajectoryOptions {
  readonly manifest: string
  readonly launcher: string
  readonly stateRoot?: string | undefined
  readonly runId?: string | undefined
  /** Runs of each arm. One by default; when resuming, as many as before. */
  readonly repeats?: number | undefined
  readonly resume?: boolean | undefined
  /** Arms that must succeed every time, or "all". */
  readonly require?: ReadonlyArray<string> | undefined
  readonly allowPassingOracles?: boolean | undefined
  readonly isolation?: EnvironmentSettings["isolation"] | undefined
}

const MAX_REPEATS = 1000

const checkRequest = Effect.fnUntraced(function* ({ resume, runId, repeats = 1 }: TrajectoryOptions) {
  const { env, platform } = yield* Host
  if (!isApproved(env)) return yield* new NotApproved()
  if (platform === "win32")
    return yield* new InvalidRequest({
      problem: "Windows has no process groups to end an arm with.",
      remedy: "Run it under WSL.",
    })
  if (resume && runId === undefined)
    return yield* new InvalidRequest({ problem: "--resume needs to know which run.", remedy: "Add its --run-id." })
  if (repeats > MAX_REPEATS)
    return yield* new LimitExceeded({ subject: "--repeats", limit: String(MAX_REPEATS), remedy: "Ask for fewer." })
})

/** Reads and pins every input. Nothing is written yet. */
const openRun = Effect.fnUntraced(function* (options: TrajectoryOptions) {
  const scenario = yield* openScenario(options.manifest)
  const { manifest, specs } = scenario
  const names = armNames(manifest)
  const unknown =
    options.require?.length === 0 ? "" : options.require?.find((arm) => arm !== "all" && !names.includes(arm))
  if (unknown !== undefined)
    return yield* new InvalidRequest({
      problem: `--require: no arm is named "${unknown}".`,
      remedy: `Name some of ${names.join(", ")}, or all.`,
    })

  const launcher = yield* openLauncher(options.launcher, manifest)
  const operator = yield* findOperatorFolders()
  const defaultRoot = yield* futureRealPath(join(operator.state, "trajectories"))
  const { runId, folder } = yield* locateRun(scenario, options.stateRoot ?? defaultRoot, options.runId)
  const config = yield* readOperatorConfig(operator.config)
  const oracleTools = yield* pinOracles(scenario)
  const run: Run = {
    scenario,
    folder,
    config,
    secrets: knownSecrets((yield* Host).env),
    hidden: [
      dirname(folder),
      defaultRoot,
      scenario.file,
      scenario.fixture,
      ...[...specs.keys()].map((path) => join(dirname(scenario.file), path)),
      ...oracleTools.flatMap(({ scripts = [] }) => scripts.map(({ path }) => path).filter(isOwnScript)),
      ...launcher.hidden,
    ],
    provenance: {
      manifestDigest: digestOf(manifestJson(manifest)),
      repositoryDigest: manifest.repository.digest,
      oracleDigest: oracleDigest(manifest, new Map([...specs].map(([path, content]) => [path, digestOf(content)]))),
      cortexConfigDigest: digestOf(config),
      launcher: launcher.record,
      oracleTools,
      isolation: yield* (yield* Workspace).isolation(options.isolation ?? "auto"),
    },
  }
  return { run, runId, launcher }
})

const reportsIn = (rows: ReadonlyArray<Row<TrajectoryResult>>) => settledRows(rows).map(({ report }) => report)

const writeReport = Effect.fnUntraced(function* (run: Run, runId: string, header: RunHeader, repeats: number) {
  const files = runFiles(run.folder)
  const { rows } = yield* readLog(files.log, TrajectoryResult)
  const generatedAt = new Date(yield* Clock.currentTimeMillis).toISOString()
  const host = yield* Host
  const node = yield* (yield* Process).run({ argv: [host.node, "--version"], cwd: run.folder, env: {} })
  const facts = { runId, generatedAt, repeats, host: { ...host, nodeVersion: node.stdout.toString().trim() } }
  const report = buildReport(run.scenario.manifest, header, facts, reportsIn(rows))
  yield* (yield* Store).write(files.report, `${JSON.stringify(report, null, 2)}\n`, 0o600)
  return report
})

/** Runs a scenario's arms, one at a time and interleaved. The report is written even when the run is cut short. */
export const runTrajectory = Effect.fn("runTrajectory")(function* (options: TrajectoryOptions) {
  yield* checkRequest(options)
  const { run, runId, launcher } = yield* openRun(options)
  const { manifest } = run.scenario
  const arms = armsOf(manifest)
  const { header, planned } =
    options.resume && !(yield* neverBegan(run))
      ? yield* continueRun(run)
      : yield* beginRun(run, options.allowPassingOracles === true)
  const earlierRepeats = planned / arms.length
  const repeats = options.repeats ?? Math.max(1, earlierRepeats)
  if (repeats < earlierRepeats)
    return yield* new InvalidRequest({
      problem: `This run has ${earlierRepeats} repeats, and none can be dropped.`,
      remedy: "Leave --repeats out, or raise it.",
    })

  const plan = planOf(manifest, repeats)
  const resumeWith = `cortex trajectory run … --run-id ${runId} --resume`
  yield* note(
    `${plan.length} runs of ${manifest.id}, each at most ${manifest.budget.max_wall_time}, into ${run.folder}`,
  )
  yield* runExperiment({
    log: runFiles(run.folder).log,
    header: {
      kind: "trajectory",
      title: manifest.id,
      arms: armNames(manifest),
      tasks: [manifest.id],
      runId,
      ...header,
    },
    result: TrajectoryResult,
    policy: fixedPlan(plan),
    perform: (slot) =>
      runArm(run, launcher, arms.find(({ name }) => name === slot.arm) ?? { name: slot.arm, tools: [] }, slot.run),
    limits: {
      workers: 1,
      caps: { rollouts: plan.length, usd: null },
      retries: 2,
      backoffSeconds: 10,
      toleratedInvalid: Infinity,
    },
    summarize: ({ rows }) => outcomeOf(manifest, repeats, reportsIn(rows)).summary,
    resumeWith,
  }).pipe(
    Effect.tapError((error) =>
      error._tag === "Busy" ? Effect.void : Effect.ignore(writeReport(run, runId, header, repeats)),
    ),
    Effect.onInterrupt(() =>
      Effect.zipRight(
        Effect.ignore(writeReport(run, runId, header, repeats)),
        note(`Continue with \`${resumeWith}\`.`),
      ),
    ),
  )
  const report = yield* writeReport(run, runId, header, repeats)
  return { report, folder: run.folder, unmet: unmetRequirements(report.ranking, options.require ?? []) }
}, Effect.scoped)
