import * as Effect from "effect/Effect"
import { InvalidRequest } from "../../domain/Refusal.js"
import { runWorker } from "../../layers/queue/runWorker.js"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { command } from "../framework/command.js"
import { parallel, text } from "../framework/flags.js"
import { queue, queueUrl } from "./withExecutor.js"

export default command({
  parameters: {
    queue,
    slots: parallel,
    name: text("name", "Its name in progress and results"),
    sandboxRoot: text("sandbox-root", "Where its snapshots and workspaces live"),
  },
  example: "cortex worker --queue redis://:password@host:6379 --parallel 8",
  run: (options) =>
    Effect.gen(function* () {
      const url = yield* queueUrl(options.queue)
      if (url === undefined)
        return yield* new InvalidRequest({
          problem: "A worker needs a queue.",
          remedy: "Give --queue, or set CORTEX_QUEUE.",
        })
      return yield* Effect.provide(runWorker({ ...options, queue: url }), RolloutsLive)
    }),
  render: () => "",
})
