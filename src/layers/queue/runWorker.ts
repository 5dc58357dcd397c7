import { randomUUID } from "node:crypto"
import type { Job } from "bullmq"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import type { Conditions } from "../../domain/experiment/Job.js"
import type { Venue } from "../../domain/experiment/Venue.js"
import { fingerprintOf } from "../../domain/files/digest.js"
import {
  Complaint,
  keys,
  Offer,
  offerId,
  Order,
  PREFIX,
  Presence,
  queueName,
  Reply,
} from "../../domain/queue/messages.js"
import { isRefusal } from "../../domain/Refusal.js"
import { Settings } from "../../domain/settings/Settings.js"
import { count } from "../../domain/wording.js"
import { workersFor } from "../../services/experiment/workersFor.js"
import { Executor } from "../../services/ports/Executor.js"
import { Host } from "../../services/ports/Host.js"
import { note } from "../../services/ports/Progress.js"
import { Workspace } from "../../services/ports/Workspace.js"
import { safeSandboxRoot } from "../../services/project/openProject.js"
import { storageRoot } from "../workspace/storageRoot.js"
import { briefly, connect } from "./connection.js"
import { inputReceiver } from "./receiveInputs.js"

export interface WorkerOptions {
  readonly queue: string
  /** Rollouts at once; sized from this machine's CPUs and memory when absent. */
  readonly slots?: number | "auto" | undefined
  readonly name?: string | undefined
  readonly sandboxRoot?: string | undefined
}

const BEAT = "500 millis"
const PRESENCE_SECONDS = 10
const REPLY_SECONDS = 7 * 24 * 3600
/** A dead worker's job is handed on within the lease and two checks: twenty seconds. */
const leases = { lockDuration: 10_000, stalledInterval: 5000, maxStalledCount: 10, runRetryDelay: 1000 }
/** A reply is paid for. ioredis repeats only what got no answer, not what a full server or a replica turned down. */
const untilStored = Schedule.spaced("1 second")

const complaintOf = (error: unknown): Complaint =>
  isRefusal(error)
    ? { _tag: error._tag, message: error.message, remedy: error.remedy, step: (error as Partial<Complaint>).step }
    : {
        _tag: "WorkerFailed",
        message: error instanceof Error ? error.message : String(error),
        remedy: "Check that machine's disk and permissions, then run `cortex resume`.",
      }

/** Takes jobs from the queue until it is interrupted, and runs them on the local executor. */
export const runWorker = Effect.fn("runWorker")(function* (options: WorkerOptions) {
  const [executor, host] = [yield* Executor, yield* Host]
  const defaults = Settings.make()
  const id = randomUUID()
  const name = options.name ?? `${host.name}-${id.slice(0, 4)}`
  const { workers: slots } = yield* workersFor("rollouts", defaults.measurement.parallel, Infinity, options.slots)
  const sandboxRoot = yield* safeSandboxRoot(options.sandboxRoot ?? defaults.environment.sandbox_root, host.packageRoot)
  const isolation = yield* (yield* Workspace).isolation("auto", sandboxRoot)

  const connection = yield* connect(options.queue, "worker")
  const { announce, announced, ask, bullmq, redis } = connection
  const receive = yield* inputReceiver(connection, yield* storageRoot(sandboxRoot))
  const free = yield* Effect.makeSemaphore(slots)
  const running = new Map<string, AbortController>()

  /** The coordinator's paths mean nothing here, unless the two share a machine. */
  const here = (conditions: Conditions, ...hidden: ReadonlyArray<string>): Conditions => ({
    ...conditions,
    environment: { ...conditions.environment, sandbox_root: sandboxRoot },
    hidden: [...conditions.hidden, ...hidden],
  })

  const carryOut = Effect.fnUntraced(function* (order: Order, key: string, conditions: Conditions, venue: Venue) {
    const job = { ...(yield* receive(order)), conditions: here(conditions, order.repository) }
    if (order.state !== undefined)
      return { _tag: "Check", result: yield* executor.check({ ...job, state: order.state }) } satisfies Reply
    const { evidence, recourse, result } = yield* executor.rollout(job, key, venue)
    yield* note(
      `task ${job.task.id}: ${result.valid === 0 ? `invalid (${result.why})` : result.pass === 1 ? "pass" : "fail"}`,
    )
    const located = recourse?._tag === "Pause" ? { ...recourse, cause: `on ${name}, ${recourse.cause}` } : recourse
    return { _tag: "Rollout", result: { ...result, worker: name }, evidence, recourse: located } satisfies Reply
  })

  const serve = Effect.fnUntraced(function* (key: string, data: unknown, conditions: Conditions, venue: Venue) {
    const [wanted, answered] = yield* ask((client) =>
      Promise.all([client.get(keys.wanted(key)), client.exists(keys.reply(key))]),
    )
    if (wanted !== "1" || answered === 1) return
    const reply: Reply | undefined = yield* Schema.decodeUnknown(Order)(data).pipe(
      Effect.flatMap((order) => carryOut(order, key, conditions, venue)),
      Effect.catchTag("InputMissing", () => Effect.succeed(undefined)),
      Effect.catchAllCause((cause) =>
        Effect.succeed<Reply>({ _tag: "Refused", worker: name, complaint: complaintOf(Cause.squash(cause)) }),
      ),
    )
    if (reply === undefined) return
    // A job may be delivered twice. The first reply stands.
    const text = JSON.stringify(Schema.encodeSync(Reply)(reply))
    yield* ask((client) =>
      client.multi().set(keys.reply(key), text, "EX", REPLY_SECONDS, "NX").publish(keys.replied, key).exec(),
    ).pipe(Effect.retry(untilStored))
  }, free.withPermits(1))

  const listen = Effect.fnUntraced(function* (conditions: Conditions, venue: Venue) {
    const run = yield* FiberSet.makeRuntimePromise()
    const take = async ({ data, id: key = "" }: Job) => {
      // After a restart the server may hand out a job that is still running here.
      if (running.has(key)) return
      const cancellation = new AbortController()
      running.set(key, cancellation)
      const cancelled = Effect.async<void>((resume) =>
        cancellation.signal.addEventListener("abort", () => resume(Effect.void)),
      )
      await run(Effect.raceFirst(serve(key, data, conditions, venue), cancelled)).finally(() => running.delete(key))
    }
    yield* Effect.acquireRelease(
      Effect.sync(() =>
        new bullmq.Worker(queueName(offerId(conditions), venue), take, {
          connection: redis,
          prefix: PREFIX,
          concurrency: slots,
          ...leases,
        }).on("error", () => {}),
      ),
      (worker) => briefly(() => worker.close(true)),
    )
  })

  const scope = yield* Effect.scope
  const served = new Map<string, { readonly answer: Venue | Complaint; readonly scope: Scope.CloseableScope }>()

  const followOffers = Effect.gen(function* () {
    const offers = new Map(
      (yield* announced(keys.offers, Offer)).map((conditions) => [offerId(conditions), conditions]),
    )
    for (const [offer, conditions] of offers) {
      const known = served.get(offer)
      // Asked each time, since the agent may have been installed, updated or logged in since.
      const venue = yield* Effect.either(executor.venue(here(conditions)))
      const answer = Either.getOrElse(venue, complaintOf)
      if (known !== undefined && fingerprintOf(known.answer) === fingerprintOf(answer)) continue
      if (known !== undefined) yield* Scope.close(known.scope, Exit.void)
      const own = yield* Scope.fork(scope, { _tag: "Sequential" })
      if (Either.isRight(venue)) yield* Scope.extend(listen(conditions, venue.right), own)
      served.set(offer, { answer, scope: own })
    }
    for (const [offer, entry] of served) {
      if (offers.has(offer) || running.size > 0) continue
      served.delete(offer)
      yield* Scope.close(entry.scope, Exit.void)
    }
  })

  const beat = Effect.gen(function* () {
    const answers = Object.fromEntries([...served].map(([offer, { answer }]) => [offer, answer]))
    yield* announce(
      keys.workers,
      keys.worker(id),
      JSON.stringify(Schema.encodeSync(Presence)({ name, slots, answers })),
      PRESENCE_SECONDS,
    )
    const jobs = [...running]
    const wishes = jobs.length === 0 ? [] : yield* ask((client) => client.mget(jobs.map(([key]) => keys.wanted(key))))
    jobs.forEach(([, cancellation], index) => wishes[index] === "0" && cancellation.abort())
  })

  yield* Effect.addFinalizer(() => briefly(() => redis.del(keys.worker(id))))
  yield* beat
  yield* note(`${name} is ready on ${connection.server}, with ${count(slots, "slot")} and ${isolation} isolation`)
  const always = <E, R>(step: Effect.Effect<void, E, R>) =>
    step.pipe(Effect.ignore, Effect.zipRight(Effect.sleep(BEAT)), Effect.forever)
  return yield* Effect.raceFirst(Effect.raceFirst(always(followOffers), always(beat)), connection.lost)
}, Effect.scoped)
