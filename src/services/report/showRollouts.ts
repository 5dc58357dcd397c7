import * as Effect from "effect/Effect"
import { InvalidRequest } from "../../domain/Refusal.js"
import { explain } from "../../domain/report/Details.js"
import { readDetails } from "./readDetails.js"
import { findLog, readExperiment } from "./readExperiment.js"

/** Enough of a rollout to find the line that explains it. */
const CHARS_TO_EXPLAIN = 64_000

/**
 * An experiment's rollouts, each with why it ended as it did. `wanted` is a task, `task/arm` or `task/arm/run`;
 * when it names one rollout, that comes with its details.
 */
export const showRollouts = Effect.fn("showRollouts")(function* (path: string, wanted?: string) {
  const { experiment } = yield* readExperiment(yield* findLog(path))
  const prefix = wanted?.replace(/\/?$/, "/") ?? ""
  const startingWith = (start: string) => experiment.rollouts.filter(({ id }) => `${id}/`.startsWith(start))
  const exact = startingWith(prefix)
  // As in other commands, "7" finds task 07.
  const chosen = exact.length > 0 ? exact : startingWith(prefix.replace(/^\d\//, "0$&"))
  if (wanted !== undefined && chosen.length === 0) {
    return yield* new InvalidRequest({
      problem: `No rollout of ${experiment.title} matches "${wanted}".`,
      remedy: `Give a task, task/arm or task/arm/run, such as ${experiment.rollouts[0]?.id ?? "01/base/1"}. \`cortex show\` lists them.`,
    })
  }
  const one = wanted !== undefined && chosen.length === 1
  const details = yield* one
    ? readDetails(experiment, chosen)
    : readDetails(
        experiment,
        chosen.filter(({ outcome }) => outcome !== "pass"),
        CHARS_TO_EXPLAIN,
      )
  return {
    ...experiment,
    rollouts: chosen.map((rollout) => ({ ...rollout, why: explain(rollout, details.get(rollout.id)) })),
    details: one ? ([...details.values()][0] ?? null) : null,
  }
})
export type Shown = Effect.Effect.Success<ReturnType<typeof showRollouts>>
