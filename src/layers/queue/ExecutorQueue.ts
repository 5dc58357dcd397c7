import { randomUUID } from "node:crypto"
import type { Queue } from "bullmq"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { CheckJob, Conditions, RolloutJob } from "../../domain/experiment/Job.js"
import type { Venue } from "../../domain/experiment/Venue.js"
import { fingerprintOf } from "../../domain/files/digest.js"
import { chooseVenue, noWorker, slotsFor } from "../../domain/queue/chooseVenue.js"
import { keys, Offer, offerId, PREFIX, Presence, queueName, Reply } from "../../domain/queue/messages.js"
import type { Refusal } from "../../domain/Refusal.js"
import { Executor } from "../../services/ports/Executor.js"
import { Host } from "../../services/ports/Host.js"
import { briefly, connect } from "./connection.js"
import { inputSender } from "./sendInputs.js"

const ANSWER_WAIT_MS = 15_000
/** Long enough for workers to come back after the server has restarted. */
const ABSENCE_MS = 5000
const RENEW_EVERY = "2 seconds"
const LEASE_SECONDS = 30
/** A reply outlives its delivery, in case the coordinator dies before the row is on disk. */
const DELIVERED_SECONDS = 600
/** Nothing reads BullMQ's events, of which each queue would keep ten thousand for ever. */
const streams = { events: { maxLen: 1 } }

const decodeReply = Schema.decodeUnknown(Schema.parseJson(Reply))

const unreadable: Reply = {
  _tag: "Refused",
  worker: "the queue",
  complaint: {
    _tag: "ReplyDamaged",
    message: "A reply could not be read, and was removed.",
    remedy: "Run the command again. If this recurs, find out who else writes to the server.",
  },
}

/** Runs rollouts and checks on the workers of a BullMQ queue. The local executor beneath it says what they must match. */
export const ExecutorQueue = (url: string) =>
  Layer.scoped(
    Executor,
    Effect.gen(function* () {
      const [local, host] = [yield* Executor, yield* Host]
      const connection = yield* connect(url, "coordinator")
      const { announce, announced, ask, bullmq, redis } = connection
      const sendInputs = yield* inputSender(connection)
      const workers = announced(keys.workers, Presence)

      const waiting = new Map<string, Effect.Latch>()
      const subscriber = yield* connection.open
      subscriber.on("message", (_, id: string) => waiting.get(id)?.unsafeOpen())
      yield* ask(() => subscriber.subscribe(keys.replied))

      const queues = new Map<string, Queue>()
      yield* Effect.addFinalizer(() => Effect.forEach(queues.values(), (queue) => briefly(() => queue.close())))
      const queueOf = (name: string) =>
        queues.get(name) ??
        queues
          .set(
            name,
            new bullmq.Queue(name, { connection: redis, prefix: PREFIX, streams }).on("error", () => {}),
          )
          .get(name)!

      const offer = (conditions: Conditions) =>
        announce(
          keys.offers,
          keys.offer(offerId(conditions)),
          Schema.encodeSync(Schema.parseJson(Offer))(conditions),
          LEASE_SECONDS,
        )

      const chosen = new Map<string, Venue>()
      const negotiate = Effect.fn("Queue.venue")(function* (conditions: Conditions, recorded?: Venue) {
        const id = offerId(conditions)
        const known = chosen.get(id)
        if (known !== undefined && recorded === undefined) return known
        yield* offer(conditions)
        const own = recorded ?? Option.getOrUndefined(yield* Effect.option(local.venue(conditions)))
        const began = yield* Clock.currentTimeMillis
        for (;;) {
          const present = yield* workers
          const waited = (yield* Clock.currentTimeMillis) - began
          const venue =
            recorded === undefined
              ? chooseVenue(present, id, own)
              : slotsFor(present, id, recorded) > 0
                ? recorded
                : undefined
          const allHeard = present.every(({ answers }) => id in answers)
          if (venue !== undefined && (allHeard || waited > ABSENCE_MS)) return chosen.set(id, venue).get(id)!
          if (waited > (allHeard ? ABSENCE_MS / 2 : ANSWER_WAIT_MS)) return yield* noWorker(present, id, own)
          yield* Effect.sleep(100)
        }
      })

      /** Adding a job again changes nothing, so each renewal also restores what a restarted server has lost. */
      const submit = Effect.fnUntraced(function* (job: RolloutJob | CheckJob, key: string, venue: Venue) {
        const offered = offerId(job.conditions)
        const queue = queueOf(queueName(offered, venue))
        const send = Effect.map(sendInputs(job), (inputs) => ({
          ...inputs,
          state: "state" in job ? job.state : undefined,
        }))
        let order = yield* send
        const id = `job-${fingerprintOf([host.name, key, queue.name, order])}`
        const replied = yield* Effect.acquireRelease(
          Effect.tap(Effect.makeLatch(), (latch) => waiting.set(id, latch)),
          (_, exit) =>
            Effect.suspend(() => {
              waiting.delete(id)
              const cancel = () =>
                Promise.all([redis.set(keys.wanted(id), "0", "EX", DELIVERED_SECONDS), queue.remove(id)])
              // After a lost server the work goes on, and a resumed experiment collects it.
              return exit._tag === "Failure" && exit.cause._tag !== "Fail" ? briefly(cancel) : Effect.void
            }),
        )
        let lastSeen = yield* Clock.currentTimeMillis
        for (;;) {
          const text = yield* ask((client) => client.getex(keys.reply(id), "EX", DELIVERED_SECONDS))
          if (text !== null) {
            const reply = yield* Effect.orElseSucceed(decodeReply(text), () => unreadable)
            if (reply._tag !== "Refused") return reply
            yield* ask((client) => client.del(keys.reply(id)))
            const refusal: Refusal = { ...reply.complaint, message: `On ${reply.worker}: ${reply.complaint.message}` }
            return yield* Effect.fail(refusal)
          }
          yield* offer(job.conditions)
          yield* ask((client) => client.set(keys.wanted(id), "1", "EX", LEASE_SECONDS))
          yield* ask(() => queue.add("job", order, { jobId: id, removeOnComplete: true, removeOnFail: true }))
          if (Option.isSome(yield* Effect.timeoutOption(replied.await, RENEW_EVERY))) {
            yield* replied.close
            continue
          }
          const [present, now] = [yield* workers, yield* Clock.currentTimeMillis]
          if (slotsFor(present, offered, venue) > 0) lastSeen = now
          else if (now - lastSeen > 2 * ABSENCE_MS) return yield* noWorker(present, offered, venue)
          order = yield* send
        }
      }, Effect.scoped)

      const mismatch = Effect.dieMessage("A worker answered with the wrong kind of reply.")
      return Executor.of({
        // Which worker will take the job is not known yet.
        prepare: () => Effect.void,
        venue: negotiate,
        remoteSlots: Effect.flatMap(workers, (present) => {
          const [latest] = [...chosen].slice(-1)
          const slots = latest ? slotsFor(present, ...latest) : present.reduce((sum, worker) => sum + worker.slots, 0)
          return slots > 0 ? Effect.succeed(slots) : noWorker(present, latest?.[0] ?? "", latest?.[1])
        }),
        rollout: (job, key, venue) =>
          Effect.flatMap(submit(job, key, venue), (reply) =>
            reply._tag === "Rollout" ? Effect.succeed(reply) : mismatch,
          ),
        check: (job) =>
          negotiate(job.conditions).pipe(
            Effect.flatMap((venue) => submit(job, randomUUID(), venue)),
            Effect.flatMap((reply) => (reply._tag === "Check" ? Effect.succeed(reply.result) : mismatch)),
          ),
      })
    }),
  )
