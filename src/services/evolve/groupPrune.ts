import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { canLoad } from "../../domain/routing/reach.js"
import { readChange, titleOf } from "./change.js"
import { draftExperiment, type RunOptions } from "./draft.js"
import { planSequential, provenTasks } from "./planSequential.js"

export interface GroupPruneOptions extends RunOptions {
  /** Live items, the most doubted first. An item without `tasks` is tested wherever its paths say that it loads. */
  readonly items: ReadonlyArray<{ readonly name: string; readonly tasks?: ReadonlyArray<string> | undefined }>
}

/** The experiment that finds which of many items can go. Those that its score accepts were confirmed together. */
export const planGroupPrune = Effect.fn("planGroupPrune")(function* (project: Project, options: GroupPruneOptions) {
  const change = yield* readChange(
    project,
    [],
    options.items.map(({ name }) => name),
  )
  const { tasks, left_out } = yield* provenTasks(project, options.tasks)
  const fields = { ...change.header, kind: "prune", phase: "prune", title: titleOf(change), left_out } as const
  const draft = yield* draftExperiment(project, tasks, { base: change.base }, fields, options)
  const items = change.replaced.map((item) => {
    const wanted = options.items.find(({ name }) => name === item.name)?.tasks
    return {
      name: item.name,
      tasks: tasks.filter((task) => wanted?.includes(task.id) ?? canLoad(item, task)).map(({ id }) => id),
    }
  })
  return yield* planSequential(project, draft, options, (common) => ({ policy: "group", ...common, items }))
})
