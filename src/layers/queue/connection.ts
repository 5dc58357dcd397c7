import { isIP } from "node:net"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Redis } from "ioredis"
import { QueueOpen, QueueUnavailable } from "../../domain/queue/errors.js"
import { keys } from "../../domain/queue/messages.js"
import { InvalidRequest } from "../../domain/Refusal.js"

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

/** A URL may hold a password, so only its host is ever shown. Empty when ioredis could not read the URL. */
const serverOf = (url: string): string =>
  Either.try(() => {
    const { host, password, username } = new URL(url)
    decodeURIComponent(`${username}:${password}`)
    return /^rediss?:\/\//.test(url) ? host : ""
  }).pipe(Either.getOrElse(() => ""))

/** A transaction that the server turns down says only that it was discarded. The reason is in an earlier reply. */
const reasonOf = (error: unknown): string => {
  const { message, previousErrors } = error as Error & { previousErrors?: ReadonlyArray<Error> }
  return previousErrors?.[0]?.message ?? message
}

/**
 * A password in the URL proves nothing: ioredis carries on when the server has no use for it. Gives the reason when the
 * server neither admits nor refuses a stranger.
 */
const admitsAnyone = async (redis: Redis): Promise<boolean | string> => {
  if (!redis.options.password) return true
  const stranger = redis.duplicate({
    username: "",
    password: "",
    enableReadyCheck: false,
    retryStrategy: () => null,
    // The socket's timer would outlive a connection that the server closes, and hold up the exit.
    socketTimeout: undefined,
    commandTimeout: 15_000,
  })
  try {
    await stranger.on("error", () => {}).exists(keys.workers)
    return true
  } catch (error) {
    return /^(NOAUTH|NOPERM|WRONGPASS)/.test(reasonOf(error)) ? false : reasonOf(error)
  } finally {
    stranger.disconnect()
  }
}

/** A coordinator gives up on a server after five seconds. A worker waits for it to come back. */
export const connect = Effect.fn("Queue.connect")(function* (url: string, role: "coordinator" | "worker") {
  const server = serverOf(url)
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
            // After a failover the old primary stays connected, as a replica.
            reconnectOnError: ({ message }) => message.startsWith("READONLY"),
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
  // A restart can drop a password, so each new connection is vetted before any of its answers is used.
  let exposed = admitsAnyone(redis)
  redis.on("ready", () => void (exposed = admitsAnyone(redis)))

  const lost = yield* Deferred.make<never, QueueUnavailable | QueueOpen>()
  const vet = Effect.promise(() => exposed).pipe(
    Effect.flatMap((isOpen) => {
      if (isOpen === false) return Effect.void
      if (isOpen === true) return Effect.zipRight(Deferred.fail(lost, new QueueOpen({ server })), Deferred.await(lost))
      exposed = admitsAnyone(redis)
      return unavailable(isOpen)
    }),
  )
  const watch = Effect.gen(function* () {
    for (let missed = 0; missed < CHECKS_BEFORE_LOST; missed = redis.status === "ready" ? 0 : missed + 1)
      yield* Effect.sleep(CHECK_MS)
    yield* Deferred.fail(lost, unavailable())
  })
  if (role === "coordinator") yield* Effect.forkScoped(Effect.interruptible(watch))

  const ask = <A>(request: (client: Redis) => Promise<A>): Effect.Effect<A, QueueUnavailable | QueueOpen> =>
    Effect.tryPromise({ try: () => request(redis), catch: (error) => unavailable(reasonOf(error)) }).pipe(
      Effect.zipLeft(vet),
      Effect.raceFirst(Deferred.await(lost)),
    )
  // The newest command in use, so that an old server is found before anything is spent.
  yield* ask((client) => client.getex(keys.reply("")))

  return {
    bullmq: { Queue, Worker },
    redis,
    server,
    open,
    ask,
    /** Fails once the server can no longer be used. */
    lost: Deferred.await(lost),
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
