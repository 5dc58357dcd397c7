import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Bundle } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { readBundle } from "../files.js"
import { listTaskIds, UnknownTask } from "../project/readTasks.js"
import { type Shelf, shelves } from "./shelves.js"

/** A task's folder as it stands, whether or not it makes a task. */
export interface Shelved {
  readonly id: string
  readonly shelf: Shelf
  readonly files: Bundle
  /** Why the folder could not be read. */
  readonly unreadable?: string
}

const readShelved = (project: Project, shelf: Shelf, id: string) =>
  readBundle(join(shelves(project)[shelf], id), ["."], project.root).pipe(
    Effect.map((files): Shelved => ({ id, shelf, files })),
    Effect.catchTag("UnsafeLink", "LimitExceeded", ({ message }) =>
      Effect.succeed<Shelved>({ id, shelf, files: [], unreadable: message }),
    ),
  )

const listShelves = (project: Project, wanted: ReadonlyArray<Shelf>) =>
  Effect.forEach(wanted, (shelf) =>
    Effect.map(listTaskIds(shelves(project)[shelf]), (ids) => ids.map((id) => ({ id, shelf }))),
  ).pipe(Effect.map((places) => places.flat()))

export const readShelves = (project: Project, wanted: ReadonlyArray<Shelf>) =>
  Effect.flatMap(listShelves(project, wanted), (places) =>
    Effect.forEach(places, ({ id, shelf }) => readShelved(project, shelf, id)),
  )

/** A task of the suite or of its quarantine, by its id as people type it. */
export const findShelved = Effect.fn("findShelved")(function* (project: Project, id: string) {
  const places = yield* listShelves(project, ["live", "quarantined"])
  const place = places.find((one) => one.id === id) ?? places.find((one) => Number(one.id) === Number(id))
  return place ? yield* readShelved(project, place.shelf, place.id) : yield* new UnknownTask({ id })
})
