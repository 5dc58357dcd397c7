import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Project } from "../../domain/Project.js"
import { parseTask } from "../../domain/tasks/Task.js"
import { listFolder, readBundle } from "../files.js"

export class UnknownTask extends Schema.TaggedError<UnknownTask>()("UnknownTask", { id: Schema.String }) {
  override get message() {
    return `There is no task "${this.id}" in .evolve/tasks.`
  }
  get remedy() {
    return "See the ids with `cortex task list`."
  }
}

/** The numbered folders in `folder`, in numeric order. */
export const listTaskIds = (folder: string) =>
  Effect.map(listFolder(folder), (names) =>
    names.filter((name) => /^\d[\w-]*$/.test(name)).toSorted((left, right) => parseInt(left, 10) - parseInt(right, 10)),
  )

/** Matches ids as people type them, so that "7" finds "07". Without any, gives every task's. */
export const selectTaskIds = Effect.fn("selectTaskIds")(function* (project: Project, wanted?: ReadonlyArray<string>) {
  const ids = yield* listTaskIds(project.paths.tasks)
  if (wanted === undefined) return ids
  const found = yield* Effect.forEach(wanted, (id) =>
    Effect.fromNullable(ids.includes(id) ? id : ids.find((known) => Number(known) === Number(id))).pipe(
      Effect.mapError(() => new UnknownTask({ id })),
    ),
  )
  return [...new Set(found)]
})

export const readTask = (project: Project, id: string) =>
  Effect.flatMap(readBundle(join(project.paths.tasks, id), ["."], project.root), (files) => parseTask(id, files))

export const readTasks = (project: Project, wanted?: ReadonlyArray<string>) =>
  Effect.flatMap(selectTaskIds(project, wanted), (ids) => Effect.forEach(ids, (id) => readTask(project, id)))
