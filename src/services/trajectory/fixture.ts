import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { TreeEntry } from "../../domain/files/Tree.js"
import { isGitData, sameModes, TREE_LIMITS, withGitModes } from "../../domain/trajectory/changes.js"
import { asDigest } from "../../domain/trajectory/hashedJson.js"
import { digestTree, IrregularEntry, listTree } from "../digests.js"

export const listFixture = Effect.fn("listFixture")(function* (folder: string) {
  let gitData: string | undefined
  const entries = yield* listTree(folder, TREE_LIMITS, (entry) => {
    if (isGitData(entry)) gitData ??= entry.path
    return gitData !== undefined
  })
  if (gitData === undefined) return entries
  return yield* new IrregularEntry({
    path: join(folder, gitData),
    fault: "is git's own data, which a fixture cannot hold",
  })
})

export const digestEntries = (folder: string, entries: ReadonlyArray<TreeEntry>) =>
  Effect.map(digestTree(folder, entries), asDigest)

/** The tree digest of a folder. `portable` takes file modes as git keeps them. */
export const digestFixture = Effect.fn("digestFixture")(function* (
  folder: string,
  options: { portable?: boolean } = {},
) {
  const entries = yield* listFixture(folder)
  const kept = withGitModes(entries)
  const isEmptyFolder = ({ kind, path }: TreeEntry, at: number) =>
    kind === "directory" && !entries[at + 1]?.path.startsWith(`${path}/`)
  const emptyFolder = entries.find(isEmptyFolder)
  return {
    digest: yield* digestEntries(folder, options.portable ? kept : entries),
    entries: entries.length,
    bytes: entries.reduce((sum, { size }) => sum + size, 0),
    warnings: [
      ...(options.portable || sameModes(entries, kept)
        ? []
        : ["Some file modes are not 644 or 755, so other clones will differ. --portable gives a digest for them all."]),
      ...(emptyFolder ? [`git does not keep empty folders, such as ${emptyFolder.path}. Put a file in each.`] : []),
    ],
  }
})
