import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { CheckJob, CheckResult, RolloutJob } from "../../domain/experiment/Job.js"
import { textOf, under } from "../../domain/files/Bundle.js"
import { couldNotRun } from "../../domain/grading/couldNotRun.js"
import { gradedChanges } from "../../domain/grading/gradedChanges.js"
import { isTestCode } from "../../domain/grading/testCode.js"
import { knownSecrets, maskSecrets } from "../../domain/secrets/mask.js"
import { expectationsOf } from "../../domain/tasks/Expectations.js"
import { gradeCheck } from "../../domain/tasks/gradeCheck.js"
import { type FilePatch, fixOf, joinPatches, pathsOf } from "../../domain/tasks/patch.js"
import type { Task } from "../../domain/tasks/Task.js"
import { setupOf } from "../../domain/tasks/taskYaml.js"
import type { Change } from "../../domain/workspace/Change.js"
import { isWithheld } from "../../domain/workspace/withheld.js"
import { Host } from "../ports/Host.js"
import { type Output, succeeded } from "../ports/Process.js"
import { type Box, type Snapshot, Workspace, WorkspaceFailed } from "../ports/Workspace.js"
import { requireRoom } from "./requireRoom.js"

const MAX_OUTPUT_BYTES = 2 ** 15
const REPORT = "report"

export const prepareJob = ({ repository, task, harness, conditions: { environment, hidden } }: RolloutJob) =>
  Effect.flatMap(Workspace, (workspace) =>
    workspace.prepare({
      repository,
      commit: task.baseSha,
      harness,
      environment: { ...environment, setup: setupOf(task, environment.setup) },
      hidden,
    }),
  )

const shown = (output: Output, ...closing: ReadonlyArray<string>) =>
  Effect.map(Host, ({ env }) => {
    const parts = [output.stdout.toString(), output.stderr.toString(), ...closing].map((part) => part.trimEnd())
    return maskSecrets(parts.filter((part) => part !== "").join("\n"), knownSecrets(env))
  })

/**
 * Node gives a child sockets for its output, and Linux cannot open a socket by a name such as /dev/stderr. Scripts
 * that use those names get real pipes. The pause lets them drain: waiting would also wait for a server left running.
 */
const shellFor = ({ files }: Task): ReadonlyArray<string> =>
  files.some((file) => file.path.endsWith(".sh") && /\/dev\/(std(out|err)|fd\/[12])/.test(textOf(file)))
    ? ["bash", "-c", '{ bash "$0"; status=$?; } 2> >(cat >&2) > >(cat); sleep 0.2; exit $status']
    : ["bash"]

/** Runs one of the task's scripts from a copy of its folder. The agent's code runs here too, so answers stay out. */
const runScript = Effect.fnUntraced(function* (box: Box, { task, conditions }: RolloutJob, script: string) {
  const answers =
    Either.getOrUndefined(expectationsOf(task)) === undefined ? ["fix.patch"] : ["fix.patch", "tests.json"]
  yield* box.writeScratch(
    under(
      "task",
      task.files.filter(({ path }) => !answers.includes(path)),
    ),
  )
  return yield* box.run({
    argv: [...shellFor(task), join(box.scratch, "task", script)],
    env: { CORTEX_REPORT: join(box.scratch, REPORT) },
    timeoutMs: conditions.check_timeout_s * 1000,
    maxOutputBytes: MAX_OUTPUT_BYTES,
  })
})

/** Why the task's services are not ready, if they are not. */
export const failedPrecondition = Effect.fn("failedPrecondition")(function* (snapshot: Snapshot, job: RolloutJob) {
  if (!job.task.files.some(({ path }) => path === "precondition.sh")) return undefined
  const output = yield* runScript(yield* snapshot.openForGrading([]), job, "precondition.sh")
  if (succeeded(output)) return undefined
  const why = output.exit._tag === "TimedOut" ? "precondition_timeout" : "precondition_failed"
  return { why, output: yield* shown(output) }
}, Effect.scoped)

/** Runs the check on the starting tree plus the changes, which have already passed through the grading rule. */
export const checkChanges = Effect.fn("checkChanges")(function* (
  snapshot: Snapshot,
  job: RolloutJob,
  changes: ReadonlyArray<Change>,
) {
  const box = yield* snapshot.openForGrading(changes)
  const output = yield* runScript(box, job, "check.sh")
  const { exit } = output
  const report = (yield* box.readScratch(REPORT)) ?? null
  const conclude = (outcome: CheckResult["outcome"], reason: string) =>
    Effect.map(shown(output, reason), (text) => ({
      outcome,
      output: text,
      report,
      secs: output.millis / 1000,
      started: exit._tag !== "NotStarted",
    }))
  if (exit._tag === "NotStarted") return yield* conclude("cannot_run", exit.reason)
  if (exit._tag === "TimedOut")
    return yield* conclude("timeout", `the check took over ${job.conditions.check_timeout_s} s`)
  const exitCode = exit._tag === "Exited" ? exit.code : null
  const { pass, reason } = gradeCheck(job.task, { exitCode, report })
  if (!pass) yield* requireRoom(box)
  const unable = report === null && couldNotRun(exitCode, output.stderr.toString())
  return yield* conclude(pass ? "pass" : unable ? "cannot_run" : "fail", reason)
}, Effect.scoped)

/** Makes the fix as an agent would, in a workspace. Gives git's complaint when it does not apply. */
const applyFix = Effect.fnUntraced(function* (snapshot: Snapshot, files: ReadonlyArray<FilePatch>) {
  if (files.length === 0) return []
  const view = yield* snapshot.open
  const apply = (...flags: ReadonlyArray<string>) =>
    view.run({ argv: ["git", "apply", "--whitespace=nowarn", ...flags], stdin: joinPatches(files) })
  const exact = yield* apply()
  if (succeeded(exact) || succeeded(yield* apply("--ignore-whitespace"))) return yield* view.changes(pathsOf(files))
  yield* requireRoom(view)
  return yield* shown(exact)
}, Effect.scoped)

/** A task's check on one of its states, without an agent, under the grading rule of a rollout. */
export const runCheck = Effect.fn("runCheck")(function* (job: CheckJob) {
  const stopped = (outcome: CheckResult["outcome"], output: string): CheckResult => ({
    outcome,
    output,
    report: null,
    secs: 0,
  })
  const snapshot = yield* prepareJob(job)
  const unready = yield* failedPrecondition(snapshot, job)
  if (unready !== undefined) return stopped("not_ready", unready.output)

  const fix = fixOf(job.task)
  if (job.state !== "broken" && fix.length === 0)
    return stopped("patch_rejected", "fix.patch is missing or changes no file")
  const keepTestCode = job.state === "fixed"
  const applied = fix.filter(({ path }) => !isWithheld(path, job.harness.owns) && (keepTestCode || !isTestCode(path)))
  const changes = yield* applyFix(snapshot, job.state === "broken" ? [] : applied)
  if (typeof changes === "string") return stopped("patch_rejected", changes)

  const graded = gradedChanges(changes, { fix, cacheDirs: job.conditions.environment.cache_dirs, keepTestCode })
  const { outcome, output, report, secs, started } = yield* checkChanges(snapshot, job, graded.changes)
  // That says nothing about the task, so it must not look like a check that failed.
  if (!started) {
    const remedy = "See that bash is installed and that the machine can start processes, then try again."
    return yield* new WorkspaceFailed({ step: "start", detail: `the check did not start: ${output}`, remedy })
  }
  return { outcome, output, report, secs } satisfies CheckResult
}, Effect.scoped)
