import { basename, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Header, venueOf } from "../../domain/evolve/Header.js"
import { harnessOf, Inputs, inputsFile, type Plan, resultsName } from "../../domain/evolve/Plan.js"
import { policyOf } from "../../domain/evolve/policyOf.js"
import { notStarted, type RolloutJob, RolloutResult } from "../../domain/experiment/Job.js"
import { endEvents } from "../../domain/experiment/Log.js"
import type { Slot } from "../../domain/experiment/Row.js"
import type { Venue } from "../../domain/experiment/Venue.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { count } from "../../domain/wording.js"
import { finishInterruptedChange } from "../cycle/transaction.js"
import { openLog } from "../experiment/openLog.js"
import { runExperiment } from "../experiment/runExperiment.js"
import { listFolder } from "../files.js"
import { Executor } from "../ports/Executor.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { proveBrokenState } from "./brokenState.js"
import { scorerFor, scoreResults } from "./scoreResults.js"

/** One experiment at a time in a repository. Held until the scope closes. */
export const claimLab = Effect.fn("claimLab")(function* (project: Project) {
  const { paths } = project
  const store = yield* Store
  // A promotion that a crash cut short must not be measured half made.
  yield* finishInterruptedChange(project)
  yield* store.lock(paths.sweepLock, { activity: "another sweep or evaluation" })
  // Transcripts must stay out of commits even where `init` never ran.
  const ignore = join(paths.runs, ".gitignore")
  if (!(yield* (yield* FileSystem).exists(ignore))) yield* store.write(ignore, "*\n")
})

export const jobOf = (
  project: Project,
  { header, inputs }: Pick<Plan, "header" | "inputs">,
  { arm, task }: Pick<Slot, "task" | "arm">,
): RolloutJob => {
  const [found, harness] = [inputs.tasks.find(({ id }) => id === task), harnessOf(header, inputs, arm)]
  if (found === undefined || harness === undefined)
    throw new Error(`The policy asked for task ${task} in arm ${arm}, which the experiment lacks.`)
  return { repository: project.root, task: found, harness, conditions: inputs.conditions }
}

/** Kept outside `runs/`, to be committed: a holdout wears out with use, whoever uses it. */
const logHoldoutUse = Effect.fnUntraced(function* (project: Project, file: string, { holdout, kind, title }: Header) {
  if (holdout.length === 0 || kind === "calibrate") return
  const append = yield* (yield* Store).appender(join(project.paths.evolve, "holdout.jsonl"))
  yield* append(JSON.stringify({ results: basename(file), change: title, tasks: holdout }))
}, Effect.scoped)

/** Freezes a plan's inputs and writes its start record. From then on, `resume` can carry it out. */
export const begin = Effect.fn("begin")(function* (project: Project, plan: Plan) {
  const file =
    plan.continues ??
    join(
      project.paths.runs,
      resultsName(yield* Clock.currentTimeMillis, plan.header.phase, yield* listFolder(project.paths.runs)),
    )
  if (plan.continues === undefined) {
    yield* (yield* Store).write(inputsFile(file), Schema.encodeSync(Schema.parseJson(Inputs))(plan.inputs), 0o600)
    yield* logHoldoutUse(project, file, plan.header)
  }
  yield* Effect.scoped(openLog(file, RolloutResult, plan.header, plan.caps))
  return file
})

const MOST_UNPRICED = 3

const unpricedRefusal = () =>
  new InvalidRequest({
    problem: `The agent gave no cost for ${MOST_UNPRICED} rollouts, so the budget in dollars cannot be kept.`,
    remedy: "See why with `cortex show`: an agent that times out gives none. Mend that, then run `cortex resume`.",
  })

/** Runs each rollout once its task is proven broken in its arm. */
const performer = Effect.fnUntraced(function* (project: Project, plan: Plan, venue: Venue) {
  const executor = yield* Executor
  const proofs = new Map<string, ReturnType<typeof proveBrokenState>>()
  let [priced, unpriced] = [0, 0]
  const meter = ({ cost_usd, valid }: RolloutResult) => void (cost_usd === null ? (unpriced += valid) : priced++)
  return Effect.fnUntraced(function* (slot: Slot, key: string) {
    if (plan.caps.usd !== null && priced === 0 && unpriced >= MOST_UNPRICED) return yield* unpricedRefusal()
    const job = jobOf(project, plan, slot)
    const cell = JSON.stringify([slot.task, slot.arm])
    const proof = proofs.get(cell) ?? (yield* Effect.cached(proveBrokenState(project, job)))
    proofs.set(cell, proof)
    const fault = yield* proof
    if (fault === undefined) return yield* Effect.tap(executor.rollout(job, key, venue), ({ result }) => meter(result))
    const attempt = { result: notStarted(fault.why), evidence: { "check.txt": fault.reason } }
    if (fault.why !== "precondition_failed") return attempt
    proofs.delete(cell)
    return { ...attempt, recourse: { _tag: "Retry" } as const }
  })
})

/** Carries a plan through to its score. The caller holds the lab. */
export const conduct = Effect.fn("conduct")(function* (project: Project, plan: Plan) {
  const { caps, header, inputs } = plan
  if (plan.settled) return yield* scoreResults(project, plan.continues, plan.focus)
  const { max_invalid_rate, retries, retry_backoff_s } = project.settings.measurement
  const venue = venueOf(header) ?? (yield* (yield* Executor).venue(inputs.conditions))
  const fixed = header.jobs !== undefined
  const file = yield* begin(project, plan)
  yield* note(
    `${header.title}: ${fixed ? "" : "at most "}${count(plan.atMost, "rollout")}, ${header.workers} at a time, in ${basename(file)}`,
  )

  const score = yield* scorerFor(project, file, header)
  const { stop } = yield* runExperiment({
    log: file,
    header,
    result: RolloutResult,
    policy: policyOf(header),
    perform: yield* performer(project, plan, venue),
    limits: {
      workers: header.workers,
      caps,
      retries,
      backoffSeconds: retry_backoff_s,
      // A sweep with one rollout missing cannot be scored, so it stops paying at once.
      toleratedInvalid: header.kind === "sweep" ? 0 : Math.floor(max_invalid_rate * caps.rollouts),
    },
    summarize: ({ rows, stop }) => {
      const { verdict, verdict_because } = score({
        file,
        header,
        rows,
        caps,
        damaged: [],
        end: { event: endEvents[stop], stop },
        running: false,
      })
      return { verdict, because: verdict_because }
    },
    resumeWith: "cortex resume",
  })
  if (stop === "decided") yield* (yield* FileSystem).remove(inputsFile(file), { force: true })
  return yield* scoreResults(project, file, plan.focus)
})
