// Evaluates a candidate of the repository in the current folder, printing progress as it comes.
import { evaluate, openProject, streamProgress } from "cortex-evolve"
import { CortexLive } from "cortex-evolve/layers"
import { Console, Effect, Stream } from "effect"

const evaluation = Effect.flatMap(openProject(), (project) => evaluate(project, { candidates: process.argv.slice(2) }))

await streamProgress(evaluation).pipe(
  Stream.runForEach((event) => {
    if (event._tag === "Rollout") return Console.error(`${event.task} ${event.arm}: ${event.outcome}`)
    return event._tag === "Done" ? Console.log(event.value.verdict) : Effect.void
  }),
  Effect.catchTag("ExperimentPaused", ({ remedy }) => Console.error(remedy)),
  Effect.provide(CortexLive),
  Effect.runPromise,
)
