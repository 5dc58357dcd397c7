import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { readTask, selectTaskIds } from "../project/readTasks.js"

/** The tasks that can be read, and a sentence for each that cannot: advice need not wait for an unfinished task. */
export const readableTasks = Effect.fn("readableTasks")(function* (project: Project) {
  const [faults, tasks] = yield* Effect.partition(yield* selectTaskIds(project), (id) => readTask(project, id))
  return { tasks, problems: faults.map(({ message }) => `skipped ${message}`) }
})
