// Changes to items and to the loop's records happen whole, even across a crash. Everything new is staged first; a
// list of steps is then written, and from that moment the change is carried through, if need be by the next command.
import { dirname, join, relative } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { stamp } from "../../domain/cycle/dates.js"
import type { Edit } from "../../domain/cycle/Edit.js"
import type { Project } from "../../domain/Project.js"
import { ifMissing, readOptional } from "../files.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { appendLines } from "./appendLines.js"

const Step = Schema.Union(
  Schema.Struct({ _tag: Schema.Literal("Create", "Replace", "Remove"), path: Schema.String }),
  Schema.TaggedStruct("Append", { path: Schema.String, text: Schema.String, after: Schema.Number }),
)
type Step = typeof Step.Type

/** The staging folder's inode shows that the steps were written here, and did not arrive with a clone. */
const Intent = Schema.parseJson(Schema.Struct({ inode: Schema.Number, steps: Schema.Array(Step) }))

const staging = (project: Project) => join(project.paths.evolve, ".change")
const intentFile = (project: Project) => join(staging(project), "steps.json")

const inodeOf = (path: string) =>
  Effect.flatMap(FileSystem, (fs) => fs.stat(path)).pipe(Effect.map(({ ino }) => Option.getOrElse(ino, () => 0)))

/** Unlike `exists`, also true of a link that points at nothing. */
export const isPresent = (path: string) =>
  Effect.flatMap(FileSystem, (fs) =>
    Effect.zipWith(fs.exists(path), Effect.isSuccess(fs.readLink(path)), (a, b) => a || b),
  )

const readText = (path: string) => Effect.map(readOptional(path), (text) => (text ?? "").replaceAll("\r\n", "\n"))

/** One rename or one append. What the step's slot in the staging folder holds tells whether it is done. */
const takeStep = Effect.fnUntraced(function* (project: Project, step: Step, index: number) {
  const fs = yield* FileSystem
  const [slot, target] = [join(staging(project), String(index)), join(project.root, step.path)]
  if (step._tag === "Append") {
    if (!(yield* readText(target)).includes(step.text, step.after)) yield* appendLines(target, step.text.split("\n"))
  } else if (step._tag === "Remove") {
    if (!(yield* isPresent(slot)) && (yield* isPresent(target))) yield* fs.rename(target, slot)
  } else if ((yield* isPresent(slot)) && (step._tag === "Replace" || !(yield* isPresent(target)))) {
    yield* fs.rename(slot, target)
  }
})

/** Moving a folder needs leave to write it, and deleting it needs the same of each folder within. */
const requireRemovable = (path: string): Effect.Effect<void, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    if ((yield* Effect.isSuccess(fs.readLink(path))) || (yield* fs.stat(path)).type !== "Directory") return
    yield* fs.access(path, { writable: true })
    for (const name of yield* fs.readDirectory(path)) yield* requireRemovable(join(path, name))
  })

const stage = Effect.fnUntraced(function* (project: Project, edit: Edit, index: number) {
  const fs = yield* FileSystem
  const store = yield* Store
  const slot = join(staging(project), String(index))
  const path = relative(project.root, edit.path)
  yield* fs.makeDirectory(dirname(edit.path), { recursive: true })
  yield* fs.access(dirname(edit.path), { writable: true })
  if (edit._tag === "Append") return { ...edit, path, after: (yield* readText(edit.path)).length }
  if (edit._tag === "Remove") yield* ifMissing(undefined)(requireRemovable(edit.path))
  if (edit._tag === "Replace") yield* store.write(slot, edit.text)
  if (edit._tag === "Create")
    for (const file of edit.files)
      yield* store.write(join(slot, file.path), file.content, file.executable ? 0o755 : 0o644)
  return { _tag: edit._tag, path }
})

/** Applies the edits in order, all or none. Call it within `exclusively`. */
export const applyChange = Effect.fn("applyChange")(function* (project: Project, edits: ReadonlyArray<Edit>) {
  const fs = yield* FileSystem
  const store = yield* Store
  yield* store.write(join(staging(project), ".gitignore"), "*\n")
  const steps = yield* Effect.forEach(edits, (edit, index) => stage(project, edit, index))
  yield* store.write(intentFile(project), JSON.stringify({ inode: yield* inodeOf(staging(project)), steps }))
  yield* Effect.forEach(steps, (step, index) => takeStep(project, step, index))
  yield* fs.remove(intentFile(project))
  yield* fs.remove(staging(project), { recursive: true })
}, Effect.uninterruptible)

const recover = Effect.fnUntraced(function* (project: Project) {
  const fs = yield* FileSystem
  if (!(yield* isPresent(staging(project)))) return
  const intent = Schema.decodeUnknownOption(Intent)(yield* readOptional(intentFile(project)))
  if (Option.isNone(intent) || intent.value.inode !== (yield* inodeOf(staging(project))))
    return yield* fs.remove(staging(project), { recursive: true })
  yield* Effect.forEach(intent.value.steps, (step, index) => takeStep(project, step, index))
  // Someone may have edited the files since the crash, so what was removed is kept.
  const kept = join(project.paths.evolve, `.recovered-${stamp(yield* Clock.currentTimeMillis)}`)
  yield* fs.rename(staging(project), kept)
  yield* note(`Finished an interrupted change. What it moved aside is in ${relative(project.root, kept)}.`)
}, Effect.uninterruptible)

/** Runs a reading and rewriting of the loop's files alone, after finishing any change that a crash cut short. */
export const exclusively = <A, E, R>(program: Effect.Effect<A, E, R>, project: Project) =>
  Effect.gen(function* () {
    const lock = join(project.paths.runs, ".loop.lock")
    yield* (yield* Store).lock(lock, { activity: "another change to .evolve/", waitMs: 30_000 })
    yield* recover(project)
    return yield* program
  }).pipe(Effect.scoped)

/** As `exclusively`, and refused while an experiment runs, whose verdict a changed harness would void. */
export const changingItems = <A, E, R>(program: Effect.Effect<A, E, R>, project: Project) => {
  const idle = Effect.flatMap(Store, (store) => store.lock(project.paths.sweepLock, { activity: "an experiment" }))
  return exclusively(Effect.zipRight(idle, program), project)
}

/** For commands that only read: writes nothing unless a change is unfinished. */
export const finishInterruptedChange = (project: Project) =>
  Effect.whenEffect(exclusively(Effect.void, project), isPresent(staging(project)))
