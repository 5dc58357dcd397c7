// Skills and rules on their way between the candidate folder, the live harness and the graveyard.
import { join, relative } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { layoutOf } from "../../domain/agent/layout.js"
import { instant, stamp } from "../../domain/cycle/dates.js"
import type { Edit } from "../../domain/cycle/Edit.js"
import { EPITAPH_FILE, formatEpitaph, freeGrave, type Origin, parseEpitaph } from "../../domain/cycle/graveyard.js"
import { WrongState } from "../../domain/cycle/Ruling.js"
import { type Bundle, textFile } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { candidateItem, liveLocation } from "../../domain/routing/candidate.js"
import { itemsOf, type Kind } from "../../domain/routing/Item.js"
import { ifMissing, listFolder, readBundle, readOptional } from "../files.js"
import { isPresent } from "./transaction.js"

/** An item with its files as a candidate's folder holds them, so that a rule is RULE.md. */
export interface Parcel {
  readonly name: string
  readonly kind: Kind | "malformed"
  /** Absolute: a folder, or a live rule's file. */
  readonly path: string
  readonly files: Bundle
}

export const listSubfolders = Effect.fnUntraced(function* (folder: string) {
  const fs = yield* FileSystem
  return yield* Effect.filter(
    (yield* listFolder(folder)).filter((name) => !name.startsWith(".")),
    (name) => Effect.map(fs.stat(join(folder, name)), ({ type }) => type === "Directory").pipe(ifMissing(false)),
    { concurrency: 16 },
  )
})

export const listCandidates = (project: Project) => listSubfolders(project.paths.candidates)

/** Reads only these items' own files, however large the harness is. */
const liveItemsNamed = Effect.fnUntraced(function* ({ root, settings }: Project, names: ReadonlyArray<string>) {
  const layout = layoutOf(settings.agent)
  const files = names.flatMap((name) => [
    `${liveLocation({ kind: "skill", name }, layout)}/SKILL.md`,
    liveLocation({ kind: "rule", name }, layout),
  ])
  return itemsOf(yield* readBundle(root, files, root), layout).filter(({ name }) => names.includes(name))
})

export const findLiveItem = (project: Project, name: string) =>
  Effect.map(liveItemsNamed(project, [name]), ([item]) => item)

export const folderParcel = Effect.fnUntraced(function* (project: Project, path: string, name: string) {
  const files = (yield* readBundle(path, ["."], project.root)).filter((file) => file.path !== EPITAPH_FILE)
  const item = Either.getOrUndefined(candidateItem("item", files, layoutOf(project.settings.agent)))
  const parcel: Parcel = { name, kind: item?.kind ?? "malformed", path, files }
  return parcel
})

export const candidateParcel = (project: Project, name: string) =>
  folderParcel(project, join(project.paths.candidates, name), name)

export const liveParcels = Effect.fnUntraced(function* (project: Project, names: ReadonlyArray<string>) {
  const items = yield* liveItemsNamed(project, names)
  return yield* Effect.forEach(items, ({ kind, location, name }) => {
    const path = join(project.root, location)
    return Effect.map(readBundle(path, ["."], project.root), (files): Parcel => ({
      name,
      kind,
      path,
      files: kind === "rule" ? files.map((file) => ({ ...file, path: "RULE.md" })) : files,
    }))
  })
})

export interface Burial {
  readonly parcel: Parcel
  readonly from: Origin
  readonly why: string
}

/** Each item reaches its grave before it leaves its place. */
export const burialEdits = Effect.fnUntraced(function* (project: Project, burials: ReadonlyArray<Burial>) {
  const now = yield* Clock.currentTimeMillis
  const taken = yield* listFolder(project.paths.graveyard)
  const edits: Array<Edit> = []
  const buried = burials.map(({ from, parcel: { files, kind, name, path }, why }) => {
    const folder = freeGrave(name, stamp(now), taken)
    taken.push(folder)
    const epitaph = textFile(EPITAPH_FILE, formatEpitaph({ name, buried: instant(now), from, kind, why }))
    const grave = join(project.paths.graveyard, folder)
    edits.push({ _tag: "Create", path: grave, files: [...files, epitaph] }, { _tag: "Remove", path })
    return { name, kind, from, why, grave: relative(project.root, grave) }
  })
  return { edits, buried }
})

/** Makes an item live. It never overwrites: only items that the same change buries may be in its way. */
export const arrivalEdits = Effect.fnUntraced(function* (
  project: Project,
  { files, kind, name, path }: Parcel,
  leaving: ReadonlyArray<Parcel> = [],
) {
  const source = relative(project.root, path)
  if (kind === "malformed" || (kind === "rule" && files.some((file) => !/^(RULE\.md$|\.)/.test(file.path)))) {
    return yield* new WrongState({
      problem: `${source} is neither a skill nor a rule for this agent.`,
      remedy: "Give it a SKILL.md (with any files that it needs) or a lone RULE.md.",
    })
  }
  const location = liveLocation({ kind, name }, layoutOf(project.settings.agent))
  const target = join(project.root, location)
  const namesakes = yield* liveItemsNamed(project, [name])
  const obstacle = [...((yield* isPresent(target)) ? [location] : []), ...namesakes.map((item) => item.location)].find(
    (taken) => !leaving.some((parcel) => parcel.path === join(project.root, taken)),
  )
  if (obstacle !== undefined) {
    return yield* new WrongState({
      problem: `${obstacle} already exists, and is never overwritten.`,
      remedy: "Rename one of the two, or bury the live one first.",
    })
  }
  const placed =
    kind === "skill" ? files : files.flatMap((file) => (file.path === "RULE.md" ? [{ ...file, path: "" }] : []))
  const edits: ReadonlyArray<Edit> = [
    { _tag: "Create", path: target, files: placed },
    { _tag: "Remove", path },
  ]
  return { edits, promoted: { name, kind, location } }
})

export const readGraveyard = Effect.fn("readGraveyard")(function* (project: Project) {
  const graves = yield* Effect.forEach(
    yield* listSubfolders(project.paths.graveyard),
    (folder) => {
      const path = join(project.paths.graveyard, folder)
      return Effect.map(readOptional(join(path, EPITAPH_FILE)), (text) => ({
        ...parseEpitaph(folder, text ?? ""),
        path,
      }))
    },
    { concurrency: 16 },
  )
  return graves.toSorted((left, right) => left.buried.localeCompare(right.buried))
})
