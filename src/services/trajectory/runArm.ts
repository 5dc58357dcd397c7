import { dirname, relative } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Attempt, bit, type Evidence, type Recourse } from "../../domain/experiment/Row.js"
import { maskSecrets } from "../../domain/secrets/mask.js"
import type { TrajectoryResult } from "../../domain/trajectory/ArmReport.js"
import { assessArm, type Findings } from "../../domain/trajectory/assessArm.js"
import { changesBetween } from "../../domain/trajectory/changes.js"
import { millisOf } from "../../domain/trajectory/duration.js"
import { digestOf } from "../../domain/trajectory/hashedJson.js"
import { type ArmFolders, armFolders } from "../../domain/trajectory/layout.js"
import type { Arm } from "../../domain/trajectory/Manifest.js"
import { requestLine } from "../../domain/trajectory/request.js"
import { writeBundle } from "../files.js"
import { Store } from "../ports/Store.js"
import type { Launch, Launcher } from "./Launcher.js"
import { isMachineFault } from "./machineFaults.js"
import { runOracles } from "./oracles.js"
import { firstChanged } from "./pins.js"
import { configIsIntact, makePrivateFolder, makeRuntime } from "./privateRuntime.js"
import { ArmStopped, millisUntil, type Run } from "./Run.js"
import { commitFixture, copyFixture, describeChanges, overlay, watchWorkspace } from "./workspaces.js"

const keepTrace = Effect.fnUntraced(function* (run: Run, path: string, trace: string | null) {
  if (trace === null) return { omitted: true, truncated: true }
  if (trace === "") return {}
  yield* makePrivateFolder(dirname(path))
  yield* (yield* Store).write(path, maskSecrets(trace, run.secrets), 0o600)
  return { path: relative(run.folder, path) }
})

/** An earlier attempt may have been cut short, and nothing of it may reach this one. */
const clear = (folders: ArmFolders) =>
  Effect.flatMap(FileSystem, (fs) =>
    Effect.forEach(Object.values(folders), (path) => fs.remove(path, { recursive: true, force: true })),
  )

/** One run of one arm, under one deadline. However it ends, it gives a row. */
export const runArm = Effect.fn("runArm")(function* (run: Run, launcher: Launcher, arm: Arm, repeat: number) {
  const { manifest } = run.scenario
  const folders = armFolders(run.folder, arm.name, repeat)
  yield* clear(folders)
  const started = yield* Clock.currentTimeMillis
  const deadline = started + millisOf(manifest.budget.max_wall_time)
  const outOfTime = new ArmStopped({ reason: `the arm used up its ${manifest.budget.max_wall_time}` })
  const inTime = <A, E, R>(step: Effect.Effect<A, E, R>) =>
    Effect.flatMap(millisUntil(deadline), (left): Effect.Effect<A, E | ArmStopped, R> =>
      left > 0 ? Effect.timeoutFail(step, { duration: left, onTimeout: () => outOfTime }) : outOfTime,
    )

  let findings: Findings = { status: "completed", counted: false, errors: [] }
  let launch: Launch | undefined
  let evidence: Evidence = {}
  let pause: Recourse | undefined
  const found = (more: Partial<Findings>) => void (findings = { ...findings, ...more })
  const fault = (error: string) =>
    found({ status: findings.status === "completed" ? "failed" : findings.status, errors: [...findings.errors, error] })

  const prepare = Effect.gen(function* () {
    yield* copyFixture(run, folders.workspace)
    yield* writeBundle(folders.workspace, launcher.harnessOf(arm))
    yield* commitFixture(folders.workspace)
    const watch = yield* watchWorkspace(run, folders.workspace)
    found({ launcherConfigDigest: yield* makeRuntime(folders.launcherRuntime, run.config) })
    const swapped = yield* firstChanged(launcher.pins)
    if (swapped !== undefined)
      return yield* new ArmStopped({ reason: `the launcher's ${swapped} has changed since the run began` })
    return watch
  })

  const carryOut = Effect.gen(function* () {
    const request = requestLine(manifest, arm.name, folders.workspace)
    found({ requestDigest: digestOf(request) })
    const timeoutMs = yield* millisUntil(deadline)
    launch = yield* Effect.scoped(launcher.launch({ run, arm, folders, request, timeoutMs }))
    const { status, errors, account, state, millis, recourse } = launch
    found({ status, errors, account, state, latencyMs: Math.round(millis), counted: recourse === undefined })
    evidence = launch.evidence ?? {}
    found({ trace: yield* keepTrace(run, folders.trace, launch.trace) })
    if (yield* configIsIntact(folders.launcherRuntime, run.config)) return true
    if (account !== undefined) found({ status: "failed" })
    fault("the launcher's private configuration was altered")
    return false
  })

  const rebuild = Effect.fnUntraced(function* (watch: Effect.Effect.Success<typeof prepare>) {
    const after = yield* watch.again
    const changes = changesBetween(manifest, watch.before, after)
    found({ changes })
    yield* copyFixture(run, folders.oracleWorkspace)
    yield* commitFixture(folders.oracleWorkspace)
    const diff = yield* describeChanges(run, folders.workspace, changes, after)
    evidence = { ...evidence, "changes.diff": maskSecrets(diff, run.secrets) }
    yield* overlay(folders.workspace, folders.oracleWorkspace, changes, after)
  })

  yield* Effect.gen(function* () {
    const watch = yield* inTime(prepare)
    const configIntact = yield* carryOut
    if (!findings.counted || (findings.status === "timeout" && findings.account === undefined)) return
    yield* inTime(rebuild(watch))
    const { results, tools, millis, configDigest, output, breaches } = yield* runOracles(run, folders, deadline)
    found({ oracle: results, oracleTools: tools, oracleLatencyMs: millis, oracleConfigDigest: configDigest })
    found({ rechecked: configIntact && breaches.length === 0 })
    evidence = { ...evidence, "check.txt": output }
    breaches.forEach(fault)
    if ((yield* millisUntil(deadline)) <= 0) yield* outOfTime
  }).pipe(
    Effect.catchAll((error) => {
      // Before the launch, only the machine can be at fault: stop, so that the run can be resumed.
      if (launch === undefined && !(error instanceof ArmStopped)) return Effect.fail(error)
      if (error === outOfTime) found({ status: "timeout" })
      // After it, the arm has been paid for, so it gets a row that does not count.
      if (isMachineFault(error)) {
        found({ status: "blocked", counted: false })
        pause = {
          _tag: "Pause",
          cause: maskSecrets(error.message, run.secrets),
          remedy: "Mend that fault of the machine.",
        }
      }
      return Effect.sync(() => fault(error.message))
    }),
  )

  const report = assessArm(manifest, arm.name, repeat, {
    ...findings,
    errors: findings.errors.map((error) => maskSecrets(error, run.secrets).slice(0, 2000)).slice(0, 20),
    totalLatencyMs: (yield* Clock.currentTimeMillis) - started,
  })
  const { inputTokens, outputTokens, estimatedCostMicros } = report
  const attempt: Attempt<TrajectoryResult> = {
    result: {
      pass: bit(report.success),
      valid: bit(report.counted),
      why: report.counted ? "" : launch === undefined ? "not_launched" : pause ? "machine" : "provider",
      secs: launch === undefined ? null : report.latencyMs / 1000,
      tokens:
        inputTokens === undefined || outputTokens === undefined ? (launch?.tokens ?? null) : inputTokens + outputTokens,
      cost_usd: estimatedCostMicros === undefined ? (launch?.costUsd ?? null) : estimatedCostMicros / 1e6,
      ending: report.status,
      claim: report.reportedCompletion ?? null,
      tool_calls: report.toolCalls,
      report,
    },
    evidence,
    recourse: pause ?? launch?.recourse,
  }
  return attempt
})
