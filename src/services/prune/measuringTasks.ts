import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import type { Item } from "../../domain/routing/Item.js"
import { canLoad } from "../../domain/routing/reach.js"
import type { Task } from "../../domain/tasks/Task.js"
import { mapPastRollouts } from "../evolve/pastRollouts.js"

/** For each skill, the tasks on which past rollouts were offered it, and whether any invoked it. */
const pastLoading = Effect.fnUntraced(function* (project: Project) {
  const offered = new Map<string, Map<string, boolean>>()
  yield* mapPastRollouts(project, (_, rows) => {
    for (const row of rows) {
      if (row.valid === 0 || !row.skills) continue
      for (const name of [...(row.visible ?? []), ...row.skills]) {
        const tasks = offered.get(name) ?? new Map<string, boolean>()
        offered.set(name, tasks.set(row.t, tasks.get(row.t) || row.skills.includes(name)))
      }
    }
  })
  return offered
})

/**
 * The tasks on which removing each item could show. An always-on skill leaves out only those where past rollouts
 * were offered it and never invoked it, so a task that has not run yet still counts.
 */
export const measuringTasks = Effect.fn("measuringTasks")(function* (
  project: Project,
  items: ReadonlyArray<Item>,
  tasks: ReadonlyArray<Task>,
) {
  const history = items.some(({ tier }) => tier === "always") ? yield* pastLoading(project) : undefined
  return new Map(
    items.map((item) => {
      const past = item.tier === "always" ? history?.get(item.name) : undefined
      const basis = item.paths.length > 0 ? ("paths" as const) : past ? ("history" as const) : ("all" as const)
      const ids = tasks.filter((task) => canLoad(item, task) && past?.get(task.id) !== false).map(({ id }) => id)
      return [item.name, { tasks: ids as ReadonlyArray<string>, basis }] as const
    }),
  )
})
