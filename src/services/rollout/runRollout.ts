import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { notStarted, type RolloutJob, type RolloutResult } from "../../domain/experiment/Job.js"
import type { Attempt } from "../../domain/experiment/Row.js"
import { evidenceOf } from "../../domain/grading/evidence.js"
import { gradedChanges } from "../../domain/grading/gradedChanges.js"
import {
  attemptOf,
  diskFull,
  failed,
  invalid,
  judgeEnding,
  type Outcome,
  passed,
} from "../../domain/grading/outcome.js"
import { knownSecrets } from "../../domain/secrets/mask.js"
import { testCommandsOf } from "../../domain/tasks/gradeCheck.js"
import { fixOf, touchedFiles } from "../../domain/tasks/patch.js"
import type { Change } from "../../domain/workspace/Change.js"
import { trespass } from "../../domain/workspace/trespass.js"
import { isDiskFull } from "../files.js"
import { Agent } from "../ports/Agent.js"
import { Host } from "../ports/Host.js"
import type { Snapshot } from "../ports/Workspace.js"
import { requireRoom } from "./requireRoom.js"
import { checkChanges, failedPrecondition, prepareJob } from "./runCheck.js"
import { watchLoad } from "./watchLoad.js"

/** The agent's part. Its workspace is gone before any check starts. */
const work = Effect.fnUntraced(function* (snapshot: Snapshot, { task, harness, conditions }: RolloutJob) {
  const { home } = yield* Host
  const view = yield* snapshot.open
  const load = yield* watchLoad
  const report = yield* (yield* Agent).run(view, {
    conditions,
    prompt: task.prompt,
    harness,
    timeoutMs: conditions.rollout_timeout_s * 1000,
    testCommands: testCommandsOf(task),
  })
  const grounds = { root: view.root, home, own: [view.root, view.scratch], hidden: view.hidden }
  return {
    report,
    load: yield* load,
    changes: yield* Effect.either(Effect.zipRight(requireRoom(view), view.changes(touchedFiles(task)))),
    seen: view.isolation === "portable" ? trespass(report.steps, grounds) : undefined,
  }
}, Effect.scoped)

const grade = Effect.fnUntraced(function* (snapshot: Snapshot, job: RolloutJob, changes: ReadonlyArray<Change>) {
  const graded = gradedChanges(changes, { fix: fixOf(job.task), cacheDirs: job.conditions.environment.cache_dirs })
  const check = yield* checkChanges(snapshot, job, graded.changes)
  const undone = graded.undone.length === 0 ? "" : `Left out of grading: ${graded.undone.slice(0, 50).join(", ")}\n`
  const account = undone + check.output
  if (check.outcome === "pass") return passed(account)
  if (!check.started) return invalid("check_not_started", account)
  // A service may have died while the agent worked.
  const unready = yield* failedPrecondition(snapshot, job)
  if (unready !== undefined) return invalid(unready.why, unready.output)
  if (check.outcome !== "timeout") return failed(account)
  const hangsAnyway = graded.changes.length === 0 || (yield* checkChanges(snapshot, job, [])).outcome === "timeout"
  return hangsAnyway ? invalid("check_timeout", account) : failed(account)
})

/** One fresh agent run on one task, graded elsewhere. Once the agent has run, every fault is part of the result. */
export const runRollout = Effect.fn("runRollout")(function* (job: RolloutJob) {
  const host = yield* Host
  const snapshot = yield* prepareJob(job)
  const unready = yield* failedPrecondition(snapshot, job)
  if (unready !== undefined) {
    const evidence = { "check.txt": unready.output }
    return { result: notStarted(unready.why), evidence, recourse: { _tag: "Retry" } } as Attempt<RolloutResult>
  }

  const { report, load, changes, seen } = yield* work(snapshot, job)
  const full = Either.isLeft(changes) && isDiskFull(changes.left) ? diskFull(changes.left.message) : undefined
  const outcome: Outcome =
    full ??
    judgeEnding(report, { overloaded: load !== null && load > host.cpus, seen }) ??
    (yield* Effect.flatMap(changes, (made) => grade(snapshot, job, made)).pipe(
      Effect.catchAll((error) =>
        Effect.succeed(
          isDiskFull(error)
            ? diskFull(error.message)
            : error._tag === "WorkspaceFailed" && error.step === "capture"
              ? failed(error.message)
              : invalid("reset_failed", error.message),
        ),
      ),
    ))
  const known = knownSecrets(host.env)
  const evidence = evidenceOf(
    report,
    Either.getOrElse(changes, () => []),
    outcome.account,
    known,
  )
  return attemptOf(report, load, outcome, evidence, known)
}, Effect.scoped)
