import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { Store } from "../ports/Store.js"

export const QUARANTINE_NOTE = "QUARANTINED.txt"

/** The folders that hold task folders. An id on any of them is taken, so results never name two tasks alike. */
export const shelves = ({ paths }: Project) => ({
  live: paths.tasks,
  quarantined: paths.quarantine,
  removed: join(paths.tasks, "_removed"),
})
export type Shelf = keyof ReturnType<typeof shelves>

/** Held while task folders are numbered or moved. */
export const lockTaskFolders = (project: Project) =>
  Effect.flatMap(Store, (store) =>
    store.lock(project.paths.tasksLock, { activity: "a change to the tasks", waitMs: 60_000 }),
  )

/** Moves a task's folder to another shelf, beside any earlier one of that id. Gives its new place. */
export const shelveTask = Effect.fn("shelveTask")(function* (project: Project, id: string, from: Shelf, to: Shelf) {
  const fs = yield* FileSystem
  const folders = shelves(project)
  yield* lockTaskFolders(project)
  yield* fs.makeDirectory(folders[to], { recursive: true })
  let target = join(folders[to], id)
  for (let copy = 2; yield* fs.exists(target); copy++) target = join(folders[to], `${id}-${copy}`)
  yield* fs.rename(join(folders[from], id), target)
  return target
}, Effect.scoped)
