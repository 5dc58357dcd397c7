import { isIP } from "node:net"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Redis } from "ioredis"
import { InvalidRequest } from "../../domain/Refusal.js"
import { note } from "../../services/ports/Progress.js"

export class QueueUnavailable extends Schema.TaggedError<QueueUnavailable>()("QueueUnavailable", {
  server: Schema.String,
  detail: Schema.String,
}) {
  override get message() {
    return /WRONGPASS|NOAUTH|AUTH/.test(this.detail)
      ? `The queue at ${this.server} refused the password.`
      : `The queue at ${this.server} is out of reach: ${this.detail}`
  }
  get remedy() {
    return "Check the server and the URL, as in redis://:password@host:6379. `cortex resume` then continues an experiment that had begun."
  }
}

const CHECK_MS = 250
const CHECKS_BEFORE_LOST = 20

const libraries = Effect.tryPromise({
  try: () => Promise.all([import("bullmq"), import("ioredis")]),
  catch: () =>
    new InvalidRequest({
      problem: "--queue needs the packages bullmq and ioredis.",
      remedy: "Install them beside Cortex: `npm install -g bullmq@6 ioredis@5`.",
    }),
})

/** Closing asks the server, which may be gone. */
export const briefly = (close: () => Promise<unknown>) =>
  Effect.tryPromise(close).pipe(Effect.interruptible, Effect.timeout("2 seconds"), Effect.ignore)

/** A coordinator gives up on a server after five seconds. A worker waits for it to come back. */
export const connect = Effect.fn("Queue.connect")(function* (url: string, role: "coordinator" | "worker") {
  // The URL may hold a password, so only its host is ever shown.
  const server = /^rediss?:\/\//.test(url) && URL.canParse(url) ? new URL(url).host : ""
  if (server === "") {
    return yield* new InvalidRequest({
      problem: "The queue's address is not a Redis URL.",
      remedy: "Write it as redis://:password@host:6379, or rediss:// for TLS, with the password percent-encoded.",
    })
  }
  const [{ Queue, Worker }, ioredis] = yield* libraries
  let lastError = "the connection closed"
  const unavailable = (detail = lastError) => new QueueUnavailable({ server, detail })

  // Node names no host in a TLS handshake unless told to, and hosted servers route by that name.
  const { protocol, hostname } = new URL(url)
  const tls = protocol === "rediss:" && !isIP(hostname.replace(/^\[|\]$/g, "")) ? { tls: { servername: hostname } } : {}

  const open = Effect.gen(function* () {
    const client: Redis = yield* Effect.acquireRelease(
      Effect.sync(
        () =>
          new ioredis.Redis(url, {
            ...tls,
            lazyConnect: true,
            maxRetriesPerRequest: null,
            retryStrategy: () => CHECK_MS,
            connectTimeout: 5000,
            socketTimeout: 15_000,
          }),
      ),
      (opened) => Effect.sync(() => opened.disconnect()),
    )
    client.on("error", (error: Error) => (lastError = error.message || error.name))
    yield* Effect.tryPromise({
      try: () => client.connect().then(() => client.ping()),
      catch: () => unavailable(),
    }).pipe(Effect.timeoutFail({ duration: "10 seconds", onTimeout: () => unavailable() }))
    return client
  })
  const redis = yield* open
  if (!redis.options.password)
    yield* note(
      `The queue at ${server} has no password. Agents share the network, so they could read the tasks' answers there.`,
    )

  const lost = yield* Deferred.make<never, QueueUnavailable>()
  const watch = Effect.gen(function* () {
    for (let missed = 0; missed < CHECKS_BEFORE_LOST; missed = redis.status === "ready" ? 0 : missed + 1)
      yield* Effect.sleep(CHECK_MS)
    yield* Deferred.fail(lost, unavailable())
  })
  if (role === "coordinator") yield* Effect.forkScoped(Effect.interruptible(watch))

  const ask = <A>(request: (client: Redis) => Promise<A>): Effect.Effect<A, QueueUnavailable> =>
    Effect.raceFirst(
      Effect.tryPromise({ try: () => request(redis), catch: (error) => unavailable((error as Error).message) }),
      Deferred.await(lost),
    )

  return {
    bullmq: { Queue, Worker },
    redis,
    server,
    open,
    ask,
    /** Lists a record under `index` for as long as it is renewed. */
    announce: (index: string, key: string, value: string, seconds: number) =>
      ask((client) => client.multi().set(key, value, "EX", seconds).sadd(index, key).exec()),
    /** The live records under `index`. */
    announced: <A, I>(index: string, schema: Schema.Schema<A, I>) =>
      ask(async (client) => {
        const names = await client.smembers(index)
        const values = names.length === 0 ? [] : await client.mget(names)
        const expired = names.filter((_, position) => values[position] === null)
        if (expired.length > 0) await client.srem(index, expired)
        return values.flatMap((value) => Option.toArray(Schema.decodeUnknownOption(Schema.parseJson(schema))(value)))
      }),
  }
})
export type Connection = Effect.Effect.Success<ReturnType<typeof connect>>
