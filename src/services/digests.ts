import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { limitMeter, type TreeEntry, type TreeLimits } from "../domain/files/Tree.js"
import { LimitExceeded } from "../domain/Refusal.js"
import { type Hashed, Trees } from "./ports/Trees.js"

export class IrregularEntry extends Schema.TaggedError<IrregularEntry>()("IrregularEntry", {
  path: Schema.String,
  fault: Schema.String,
}) {
  override get message() {
    return `${this.path} ${this.fault}.`
  }
  get remedy() {
    return "Keep only folders and regular files there."
  }
}

export const irregular = (path: string, kind: TreeEntry["kind"]) =>
  new IrregularEntry({ path, fault: kind === "link" ? "is a symbolic link" : "is not a regular file" })

/** The SHA-256 of a regular file, in hex. */
export const digestFile = (file: string) => Effect.flatMap(Trees, (trees) => trees.hash([{ file }]))

/** The folders and regular files of a tree. Anything else, or a limit passed, is refused before any content is read. */
export const listTree = Effect.fn("listTree")(function* (
  root: string,
  limits: TreeLimits,
  leftOut: (entry: TreeEntry) => boolean = () => false,
) {
  const trees = yield* Trees
  const { kind } = yield* trees.inspect(root)
  if (kind === "link") return yield* irregular(root, kind)
  if (kind !== "directory") return yield* new IrregularEntry({ path: root, fault: "is not a folder" })

  const entries: Array<TreeEntry> = []
  const limitPassedBy = limitMeter(limits)
  const faultOf = (entry: TreeEntry) => {
    if (entry.kind === "link" || entry.kind === "special") return irregular(join(root, entry.path), entry.kind)
    const limit = limitPassedBy(entry)
    return limit === undefined
      ? undefined
      : new LimitExceeded({ subject: `${root}, at ${entry.path},`, limit, remedy: "Make the tree smaller." })
  }
  let fault: ReturnType<typeof faultOf>
  yield* trees.walk(root, (entry) => {
    if (leftOut(entry)) return "skip"
    entries.push(entry)
    fault = faultOf(entry)
    return fault ? "stop" : "continue"
  })
  return fault ? yield* Effect.fail(fault) : (entries as ReadonlyArray<TreeEntry>)
})

const permissions = (mode: number) => "rwxrwxrwx".replace(/./g, (letter, at) => (mode & (0o400 >> at) ? letter : "-"))

function* framed(root: string, entries: ReadonlyArray<TreeEntry>): Generator<Hashed> {
  for (const { path, kind, mode } of entries) {
    if (kind === "directory") yield `dir\0${path}\0`
    else yield* [`file\0${path}\0-${permissions(mode)}\0`, { file: `${root}/${path}` }, "\0"]
  }
}

/** One SHA-256, in hex, over the names, modes and contents of a listed tree. */
export const digestTree = (root: string, entries: ReadonlyArray<TreeEntry>) =>
  Effect.flatMap(Trees, (trees) => trees.hash(framed(root, entries)))
