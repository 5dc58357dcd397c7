import { relative } from "node:path"
import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { Store } from "../ports/Store.js"
import { findShelved } from "./readShelves.js"
import { shelveTask } from "./shelves.js"

/** Takes a task out of the suite. Its folder is kept aside, so its id is not reused and its commit not mined again. */
export const removeTask = Effect.fn("removeTask")(function* (project: Project, wanted: string) {
  yield* (yield* Store).lock(project.paths.preflightLock, { activity: "a preflight" })
  const { id, shelf } = yield* findShelved(project, wanted)
  return { id, moved_to: relative(project.root, yield* shelveTask(project, id, shelf, "removed")) }
}, Effect.scoped)
