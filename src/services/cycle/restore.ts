import { basename, join, relative } from "node:path"
import * as Effect from "effect/Effect"
import type { Edit } from "../../domain/cycle/Edit.js"
import { WrongState } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { arrivalEdits, folderParcel, listSubfolders, type Parcel, readGraveyard } from "./items.js"
import { journalEdit } from "./records.js"
import { applyChange, changingItems, isPresent } from "./transaction.js"

/** Where early versions of the original Cortex parked a live skill while measuring its removal. */
export const ablationFolder = (project: Project) => join(project.paths.evolve, "ablation")

const findGrave = Effect.fnUntraced(function* (project: Project, wanted: string) {
  if ((yield* listSubfolders(ablationFolder(project))).includes(wanted))
    return { name: wanted, from: "live", why: "", path: join(ablationFolder(project), wanted) }
  const graves = yield* readGraveyard(project)
  const named = graves.filter(({ name }) => name === wanted)
  const [grave, ...others] = named.length > 0 ? named : graves.filter(({ path }) => basename(path) === basename(wanted))
  if (grave === undefined) {
    return yield* new WrongState({
      problem: `Nothing named "${wanted}" is buried.`,
      remedy: "See the folders in .evolve/graveyard.",
    })
  }
  if (others.length > 0) {
    return yield* new WrongState({
      problem: `"${wanted}" was buried more than once.`,
      remedy: `Name one by its path: ${named.map(({ path }) => relative(project.root, path)).join(", ")}.`,
    })
  }
  if (grave.name.split(/[/\\]/).some((part) => /^\.*$/.test(part))) {
    return yield* new WrongState({
      problem: `"${grave.name}" cannot name a skill or rule.`,
      remedy: `Correct the name in ${relative(project.root, grave.path)}/BURIED.md.`,
    })
  }
  return grave
})

const backToCandidates = Effect.fnUntraced(function* (project: Project, { files, kind, name, path }: Parcel) {
  const target = join(project.paths.candidates, name)
  const location = relative(project.root, target)
  if (yield* isPresent(target))
    return yield* new WrongState({ problem: `${location} already exists.`, remedy: "Rename or bury it first." })
  const edits: ReadonlyArray<Edit> = [
    { _tag: "Create", path: target, files },
    { _tag: "Remove", path },
  ]
  return { edits, promoted: { name, kind, location } }
})

/** Puts a buried item back where it came from. One that was never live returns as a candidate, still unproven. */
export const restore = Effect.fn("restore")(function* (project: Project, wanted: string) {
  const grave = yield* findGrave(project, wanted)
  const parcel = yield* folderParcel(project, grave.path, grave.name)
  const to = grave.from === "live" ? "live" : "candidate"
  const { edits, promoted } = yield* to === "live" ? arrivalEdits(project, parcel) : backToCandidates(project, parcel)
  const entry = yield* journalEdit(project, "restore", {
    kind: "restore",
    item: `${promoted.name} (${promoted.kind}), now at ${promoted.location}`,
    buried: grave.why,
  })
  yield* applyChange(project, [...edits, entry])
  return { ...promoted, to }
}, changingItems)
