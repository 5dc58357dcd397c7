// The layers of a snapshot that git builds. Each holds a part of `.git`; stacked, they make one repository.
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { Harness } from "../../domain/experiment/Harness.js"
import { foldersAbove } from "../../domain/files/Bundle.js"
import { FOLDER, LINK, SUBMODULE, type TreeItem } from "../../domain/files/gitTree.js"
import { dependencyNames, shapesInstall } from "../../domain/workspace/installPlan.js"
import { impersonalGit } from "../../domain/workspace/impersonalGit.js"
import { isWithheld } from "../../domain/workspace/withheld.js"
import { Git } from "../../services/ports/Git.js"
import { onDisk, place, placeText } from "./disk.js"
import { listCommit, pathText, type Source } from "./source.js"

/** The part of a cached folder that is stacked. Beside it lie facts about it. */
export const filesOf = (entry: string): string => join(entry, "files")

/** A tree's second layer, which only checks and installs get. */
export const gradingOf = (entry: string): string => join(entry, "grading")

export interface TreeFacts {
  /** The files that decide an install. */
  readonly manifests: ReadonlyArray<string>
  readonly absentSubmodules: ReadonlyArray<string>
}

/** Inodes and change times differ in every copy; sizes and modification times do not. */
const configuration = (objectFormat: string) => `[core]
\trepositoryformatversion = ${objectFormat === "sha1" ? 0 : 1}
\tcheckStat = minimal
\ttrustctime = false
${objectFormat === "sha1" ? "" : `[extensions]\n\tobjectFormat = ${objectFormat}\n`}[user]
\tname = Developer
\temail = developer@localhost
[gc]
\tauto = 0
`

/** The same files always give the same commit, whoever builds it. */
const impersonal = impersonalGit("Developer", "developer@localhost", "2020-01-01T00:00:00Z")

export const EXCLUDE = ".git/info/exclude"
export const excluded = [...dependencyNames, "__pycache__", ".pytest_cache"]

/** Git would wait for the disk on each pack, though not on the files beside it. */
const unsynced = ["-c", "core.fsync=none"]

/** Starts a repository in a layer, and gives a git that works there and can also read `stores`. */
const initialise = Effect.fnUntraced(function* (files: string, source: Source, stores: ReadonlyArray<string>) {
  const git = yield* Git
  yield* onDisk(() => {
    for (const folder of ["objects/pack", "refs"]) fs.mkdirSync(join(files, ".git", folder), { recursive: true })
    placeText(files, ".git/HEAD", "ref: refs/heads/main\n")
    placeText(files, ".git/config", configuration(source.objectFormat))
  })
  const env = {
    ...impersonal,
    GIT_DIR: join(files, ".git"),
    GIT_WORK_TREE: files,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.map((store) => JSON.stringify(store)).join(":"),
  }
  return (args: ReadonlyArray<string>, stdin: string | Uint8Array = "") =>
    Effect.map(git.run(files, [...unsynced, ...args], { env, stdin }), ({ stdout }) => stdout)
})

type LayerGit = Effect.Effect.Success<ReturnType<typeof initialise>>

/** The index keeps its time, by which git knows the files that were written too close to it to be trusted. */
const copyIndex = (from: string, to: string) =>
  onDisk(() => fs.cpSync(join(from, ".git/index"), join(to, ".git/index"), { preserveTimestamps: true }))

const pack = ["pack-objects", "-q", "--window=0", "--compression=1", ".git/objects/pack/pack"]
const linesOf = (ids: ReadonlyArray<string>) => [...new Set(ids)].map((id) => `${id}\n`).join("")

const records = (lines: ReadonlyArray<string>) => Buffer.from(lines.map((line) => `${line}\0`).join(""), "latin1")
const record = ({ mode, id, path }: TreeItem) => `${mode} ${id}\t${path}`

/** A tree layer that is held while another is built. */
export interface Neighbour {
  readonly files: string
  readonly items: ReadonlyArray<TreeItem>
}

const attributesOf = (items: ReadonlyArray<TreeItem>) =>
  items
    .filter(({ path }) => path.endsWith(".gitattributes"))
    .map(record)
    .join()

/** Hard-links the files that a neighbouring commit has too, and takes over its index. Says which entries those are. */
const borrow = Effect.fnUntraced(function* (files: string, items: ReadonlyArray<TreeItem>, neighbour: Neighbour) {
  const there = new Set(neighbour.items.map(record))
  const same = items.filter((item) => item.mode !== LINK && there.has(record(item)))
  const at = (root: string, path: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")])
  yield* copyIndex(neighbour.files, files)
  return yield* onDisk(() => {
    for (const folder of new Set(same.map(({ path }) => dirname(path))))
      fs.mkdirSync(at(files, folder), { recursive: true })
    return new Set(
      same
        .filter(({ path }) => {
          try {
            fs.linkSync(at(neighbour.files, path), at(files, path))
            return true
          } catch {
            // Not every file system has hard links. Git writes the file instead.
            return false
          }
        })
        .map(record),
    )
  })
})

/** Sorts a commit's entries by who may have their objects. A folder that leads to a withheld file would name it. */
const divide = (entries: ReadonlyArray<TreeItem>, owns: ReadonlyArray<string>) => {
  const withheld = entries.filter(({ mode, path }) => mode !== FOLDER && isWithheld(pathText(path), owns))
  const telling = new Set(withheld.flatMap(({ path }) => foldersAbove(path)))
  const folders = entries.filter(({ mode }) => mode === FOLDER)
  const missing = withheld.filter(({ mode }) => mode !== SUBMODULE)
  return {
    missing,
    forAll: folders.filter(({ path }) => !telling.has(path)),
    forChecks: [
      ...folders.filter(({ path }) => telling.has(path)),
      ...missing.filter(({ path }) => !isWithheld(path, [])),
    ],
  }
}

const checkOut = Effect.fnUntraced(function* (
  git: LayerGit,
  files: string,
  items: ReadonlyArray<TreeItem>,
  neighbour: Neighbour | undefined,
) {
  // Attributes decide what a checkout writes.
  const lender = neighbour && attributesOf(neighbour.items) === attributesOf(items) ? neighbour : undefined
  const borrowed = lender === undefined ? new Set<string>() : yield* borrow(files, items, lender)
  const stale = (lender?.items ?? []).filter((item) => !borrowed.has(record(item)))
  const fresh = items.filter((item) => !borrowed.has(record(item)))
  yield* git(
    ["update-index", "-z", "--index-info"],
    records([...stale.map((item) => ({ ...item, mode: "0" })), ...fresh].map(record)),
  )
  yield* git(["checkout-index", "--force", "--index", "-z", "--stdin"], records(fresh.map(({ path }) => path)))
})

/**
 * Two layers. One has the commit's files and only their objects. The other makes the real commit, without its history or
 * anything later, the HEAD that a check compares with. Gives the files' list, for the next tree to borrow from.
 */
export const buildTree = Effect.fn("buildTree")(function* (
  draft: string,
  source: Source,
  commit: string,
  owns: ReadonlyArray<string>,
  neighbour: Neighbour | undefined,
) {
  const listing = yield* listCommit(source, commit)
  const items = listing.files.filter(({ path }) => !isWithheld(pathText(path), owns))
  const { missing, forAll, forChecks } = divide(listing.entries, owns)
  const [files, grading] = [filesOf(draft), gradingOf(draft)]
  const git = yield* initialise(files, source, listing.stores)
  const gradingGit = yield* initialise(grading, source, listing.stores)

  const packs = Effect.gen(function* () {
    yield* git(pack, linesOf([...forAll, ...items].map(({ id }) => id)))
    const root = (yield* gradingGit(["rev-parse", `${commit}^{tree}`])).toString().trim()
    yield* gradingGit(pack, linesOf([commit, root, ...forChecks.map(({ id }) => id)]))
  })
  const indexes = Effect.gen(function* () {
    yield* checkOut(git, files, items, neighbour)
    yield* copyIndex(files, grading)
    yield* gradingGit(["read-tree", "--reset", "-i", commit])
    if (missing.length > 0)
      yield* gradingGit(["update-index", "--skip-worktree", "-z", "--stdin"], records(missing.map(({ path }) => path)))
  })
  yield* Effect.all([packs, indexes], { concurrency: 2 })

  const facts: TreeFacts = {
    manifests: items.flatMap(({ mode, path }) => (mode !== LINK && shapesInstall(path) ? [pathText(path)] : [])),
    absentSubmodules: listing.absent,
  }
  yield* onDisk(() => {
    placeText(files, EXCLUDE, linesOf(excluded))
    placeText(draft, "facts.json", JSON.stringify(facts))
    for (const name of ["HEAD", "shallow"]) placeText(grading, `.git/${name}`, `${commit}\n`)
    placeText(grading, ".git/ignored", linesOf(owns.map((path) => `/${path}`)))
    placeText(grading, ".git/config", `${configuration(source.objectFormat)}[core]\n\texcludesFile = .git/ignored\n`)
  })
  return items
})

/** An arm's files, and the one commit that holds them with the tree. */
export const buildHarness = Effect.fn("buildHarness")(function* (
  draft: string,
  source: Source,
  tree: string,
  harness: Pick<Harness, "files">,
) {
  const files = filesOf(draft)
  const git = yield* initialise(files, source, [join(tree, ".git/objects")])
  yield* copyIndex(tree, files)
  yield* onDisk(() => {
    for (const { path, executable, content } of harness.files)
      place(files, path, { kind: executable ? "executable" : "file", content })
  })
  if (harness.files.length > 0)
    yield* git(
      ["update-index", "--add", "--replace", "-z", "--stdin"],
      harness.files.map(({ path }) => `${path}\0`).join(""),
    )
  const root = (yield* git(["write-tree"])).toString().trim()
  const commit = yield* git(["commit-tree", "-m", "Initial commit", root])
  yield* onDisk(() => placeText(files, ".git/refs/heads/main", commit.toString()))
})
