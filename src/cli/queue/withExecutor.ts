import { setFlagsFromString } from "node:v8"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { Executor } from "../../services/ports/Executor.js"
import { Host } from "../../services/ports/Host.js"
import { text } from "../framework/flags.js"

export const queue = text("queue", "The Redis URL of a queue of workers; also $CORTEX_QUEUE")

export const queueUrl = (flag: string | undefined) =>
  Effect.map(Host, ({ env }) => flag ?? (env.CORTEX_QUEUE || undefined))

const chosenExecutor = (flag: string | undefined) =>
  Layer.unwrapEffect(
    Effect.gen(function* () {
      const url = yield* queueUrl(flag)
      if (url === undefined) return Layer.service(Executor)
      return (yield* Effect.promise(() => import("../../layers/queue/ExecutorQueue.js"))).ExecutorQueue(url)
    }),
  )

const growHeapBy = (percent: number) => Effect.sync(() => setFlagsFromString(`--heap-growing-percent=${percent}`))

/**
 * Thousands of rollouts make garbage fast, and V8 would let the heap grow to four times what is live. Its default comes
 * back afterwards, since the code cache is only valid under the same flags.
 */
const LeanHeap = Layer.scopedDiscard(Effect.acquireRelease(growHeapBy(30), () => growHeapBy(0)))

/** Provides workspaces, the agent, and an executor: the queue's if there is one, else this machine's. */
export const withExecutor =
  (flag: string | undefined) =>
  <A, E, R>(program: Effect.Effect<A, E, R>) =>
    program.pipe(Effect.provide(chosenExecutor(flag)), Effect.provide(Layer.merge(RolloutsLive, LeanHeap)))
