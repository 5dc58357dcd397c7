import * as Effect from "effect/Effect"
import { Host } from "../ports/Host.js"

/** Samples the runnable processes each second until the scope closes. Gives their mean so far, or null without any. */
export const watchLoad = Effect.gen(function* () {
  const { runnable } = yield* Host
  let [total, samples] = [0, 0]
  const sample = Effect.map(runnable, (processes) => {
    if (processes !== null) [total, samples] = [total + processes, samples + 1]
    return processes !== null
  })
  yield* sample.pipe(
    Effect.delay("1 second"),
    Effect.repeat({ while: (known) => known }),
    Effect.interruptible,
    Effect.forkScoped,
  )
  return Effect.sync(() => (samples === 0 ? null : Math.round((10 * total) / samples) / 10))
})
