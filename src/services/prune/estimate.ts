import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { estimateFor } from "../../domain/prune/planning.js"
import { pastCosts } from "../evolve/pastCosts.js"
import { workersFor } from "../experiment/workersFor.js"
import { selectTaskIds } from "../project/readTasks.js"

export const estimateRollouts = Effect.fn("estimateRollouts")(function* (project: Project, rollouts: number) {
  const { workers } = yield* workersFor("rollouts", project.settings.measurement.parallel, Math.max(1, rollouts))
  return estimateFor(rollouts, workers, yield* pastCosts(project))
})

/** What one confirm sweep on these tasks would take. */
export const estimateSweep = Effect.fn("estimateSweep")(function* (
  project: Project,
  options: { readonly tasks?: ReadonlyArray<string> | undefined; readonly k?: number | undefined },
) {
  const tasks = yield* selectTaskIds(project, options.tasks)
  const k = options.k ?? project.settings.measurement.k.confirm
  return { tasks, k, ...(yield* estimateRollouts(project, tasks.length * k * 2)) }
})
