import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { isTestCode } from "../../domain/grading/testCode.js"
import { type Finding, lastWords, type State, unproven } from "../../domain/preflight/Finding.js"
import type { Project } from "../../domain/Project.js"
import { isRefusal, type Refusal } from "../../domain/Refusal.js"
import type { WorkerCount } from "../../domain/settings/measurement.js"
import { expectationsOf } from "../../domain/tasks/Expectations.js"
import { touchedFiles } from "../../domain/tasks/patch.js"
import { runsAlone, type Task } from "../../domain/tasks/Task.js"
import { workersFor } from "../experiment/workersFor.js"
import { Executor } from "../ports/Executor.js"
import { Git } from "../ports/Git.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { openProofMemory } from "./proofMemory.js"
import { briefTrial, firstTrial, trialAlone } from "./trials.js"

export interface Proof extends Finding {
  /** As given, but exclusive where it was found to be and its task.yaml does not say. */
  readonly task: Task
  /** Proven on an earlier run, and unchanged since. */
  readonly remembered: boolean
}

export interface ProveOptions<E, R> {
  readonly parallel?: WorkerCount | undefined
  /** Runs the checks even where a proof is remembered. */
  readonly fresh?: boolean | undefined
  /** Called for each task as soon as it is decided. */
  readonly onProof?: (proof: Proof) => Effect.Effect<void, E, R>
}

const SERVICES_WAIT_MS = 20_000

const statesOf = (task: Task): ReadonlyArray<State> =>
  touchedFiles(task).some(isTestCode) ? ["broken", "fixed", "fixed_without_tests"] : ["broken", "fixed"]

/** What can be said against a task without running its check. */
const inspect = Effect.fn("inspect")(function* (project: Project, task: Task, resolved: boolean) {
  const expectations = expectationsOf(task)
  if (Either.isLeft(expectations)) return unproven("invalid", "malformed", expectations.left.message)
  if (touchedFiles(task).length === 0) return unproven("invalid", "malformed", "fix.patch is missing or holds no patch")
  if (resolved) return undefined
  return yield* (yield* Git).resolve(project.root, [task.baseSha]).pipe(
    Effect.as(undefined),
    Effect.catchTag("UnknownRevision", ({ message, remedy }) =>
      Effect.succeed(unproven("skipped", "missing_commit", `${message} ${remedy}`)),
    ),
  )
})

/** A failed install or a busy service holds up one task. Any other refusal would meet every task, so it stands. */
const skipIfHeldUp = <E, R>(trial: Effect.Effect<Finding, E, R>) =>
  Effect.catchAll(trial, (error) => {
    if (isRefusal(error) && error._tag === "Busy")
      return Effect.succeed(unproven("skipped", "busy", "busy: an experiment is using the services"))
    if (isRefusal(error) && error._tag === "WorkspaceFailed" && !("step" in error && error.step === "isolation"))
      return Effect.succeed(unproven("skipped", "cannot_run", `${lastWords(error.message)} ${error.remedy}`))
    return Effect.fail(error)
  })

/** Proves that each task fails before its fix and passes after it, in the order given. Changes no task. */
export const proveTasks = Effect.fn("proveTasks")(function* <E = never, R = never>(
  project: Project,
  tasks: ReadonlyArray<Task>,
  options: ProveOptions<E, R> = {},
) {
  const executor = yield* Executor
  const store = yield* Store
  const memory = yield* openProofMemory(project)
  const { parallel } = project.settings.measurement
  const proofs = new Map<Task, Proof>()

  const runOf = (task: Task) => (state: State) =>
    Effect.map(executor.check({ ...memory.job, task, state }), ({ outcome, output }) => ({ state, outcome, output }))
  const decide = Effect.fn("decide")(function* (task: Task, finding: Finding, remembered = false) {
    if (!remembered && finding.verdict !== "skipped") yield* memory.record(task, finding)
    const exclusive = task.exclusive ?? (finding.exclusive || null)
    const proof = { ...finding, task: { ...task, exclusive }, remembered }
    proofs.set(task, proof)
    if (!remembered) yield* note(`task ${task.id}: ${finding.verdict}`)
    if (options.onProof) yield* options.onProof(proof)
  })

  const shared: Array<Task> = []
  const solitary: Array<readonly [Task, Effect.Effect<Finding, Refusal | PlatformError>]> = []
  // One call answers for all of them, unless one is missing.
  const resolved = yield* Effect.isSuccess(
    (yield* Git).resolve(
      project.root,
      tasks.map(({ baseSha }) => baseSha),
    ),
  )
  for (const task of tasks) {
    const fault = yield* inspect(project, task, resolved)
    const known = options.fresh ? undefined : yield* memory.recall(task)
    const needsServices = task.files.some((file) => file.path === "precondition.sh")
    if (fault) yield* decide(task, fault)
    else if (known && !needsServices) yield* decide(task, known, true)
    else if (known) {
      const trial = briefTrial(runOf(task), statesOf(task))
      solitary.push([task, Effect.map(trial, (finding) => ({ ...finding, exclusive: known.exclusive }))])
    } else if (runsAlone(task, parallel.with_services))
      solitary.push([task, Effect.map(firstTrial(runOf(task), statesOf(task), false), ({ finding }) => finding)])
    else shared.push(task)
  }

  const { workers } = yield* workersFor("preflight", parallel, shared.length, options.parallel)
  yield* Effect.forEach(
    shared,
    Effect.fnUntraced(function* (task) {
      let crowded = workers > 1
      const finding = yield* firstTrial(runOf(task), statesOf(task), task.exclusive === null).pipe(
        Effect.tap(({ overlapped }) => void (crowded ||= overlapped)),
        Effect.map((trial) => trial.finding),
        skipIfHeldUp,
      )
      const ran = finding.broken !== null && finding.cause !== "patch_rejected"
      if (finding.verdict === "ok" || !ran || !crowded) yield* decide(task, finding)
      else solitary.push([task, trialAlone(runOf(task), statesOf(task), finding)])
    }),
    { concurrency: Math.max(1, workers), discard: true },
  )

  // The executor takes this lock for each check and would wait for ever, so see first that it can be had.
  const servicesFree = Effect.scoped(
    store.lock(project.paths.servicesLock, { activity: "an experiment", waitMs: SERVICES_WAIT_MS }),
  )
  for (const [task, trial] of solitary) {
    const waited = runsAlone(task, parallel.with_services) ? Effect.zipRight(servicesFree, trial) : trial
    yield* decide(task, yield* skipIfHeldUp(waited))
  }

  return tasks.flatMap((task) => proofs.get(task) ?? [])
})
