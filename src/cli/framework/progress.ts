import * as Effect from "effect/Effect"
import { dollars, duration } from "../../domain/wording.js"
import type { ProgressEvent } from "../../services/ports/Progress.js"
import { inert } from "./text.js"

type Rollout = Extract<ProgressEvent, { _tag: "Rollout" }>

const totals = ({ atMost, costUsd, done, secondsLeft }: Rollout) =>
  `${done}/${atMost} rollouts, ${dollars(costUsd)}, up to ${duration(secondsLeft)} left`

const outcome = ({ arm, outcome, task, why, worker }: Rollout) =>
  `task ${task} ${arm}: ${outcome}${why && ` (${why})`}${worker === undefined ? "" : ` on ${worker}`}`

const plainProgress = {
  report: (event: ProgressEvent) =>
    Effect.sync(() =>
      console.error(inert(event._tag === "Note" ? event.text : `${outcome(event)} - ${totals(event)}`)),
    ),
}

const liveProgress = Effect.gen(function* () {
  const { logUpdateStderr: status } = yield* Effect.promise(() => import("log-update"))
  yield* Effect.addFinalizer(() => Effect.sync(() => (status.clear(), status.done())))
  const byWorker = new Map<string, number>()
  let latest = ""
  return {
    report: (event: ProgressEvent) =>
      Effect.sync(() => {
        if (event._tag === "Note") {
          status.persist(inert(event.text))
        } else {
          if (event.worker !== undefined) byWorker.set(event.worker, (byWorker.get(event.worker) ?? 0) + 1)
          const workers = [...byWorker].map(([name, done]) => `\n  ${name}: ${done}`).join("")
          latest = inert(`${totals(event)}, ${event.running} running\n  ${outcome(event)}${workers}`)
        }
        if (latest !== "") status(latest)
      }),
  }
})

/** Progress goes to stderr: one live line on a terminal, plain lines in a pipe. */
export const stderrProgress = Effect.suspend(() =>
  process.stderr.isTTY && !process.env.NO_COLOR ? liveProgress : Effect.succeed(plainProgress),
)
