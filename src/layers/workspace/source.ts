import * as fs from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { FOLDER, parseTree, SUBMODULE, type TreeItem } from "../../domain/files/gitTree.js"
import { Git, type GitFailed } from "../../services/ports/Git.js"
import { WorkspaceFailed } from "../../services/ports/Workspace.js"

/** The user's repository. It is only read, though git completes a partial clone as it goes. */
export interface Source {
  readonly repository: string
  readonly gitFolder: string
  readonly objectFormat: string
  /** Everywhere that its history and its working trees lie. */
  readonly folders: ReadonlyArray<string>
}

export const readSource = Effect.fn("readSource")(function* (repository: string) {
  const git = yield* Git
  const lines = (...args: ReadonlyArray<string>) =>
    Effect.map(git.run(repository, args), ({ stdout }) => stdout.toString().split("\n"))
  const [common = "", objectFormat = ""] = yield* lines("rev-parse", "--git-common-dir", "--show-object-format")
  const gitFolder = resolve(repository, common)
  const worktrees = (yield* lines("worktree", "list", "--porcelain")).flatMap(
    (line) => /^worktree (.*)/.exec(line)?.[1] ?? [],
  )
  const main = basename(gitFolder) === ".git" ? [dirname(gitFolder)] : []
  const folders = [...new Set([repository, gitFolder, ...main, ...worktrees])]
  return { repository, gitFolder, objectFormat, folders } satisfies Source as Source
})

export interface Listing {
  /** Files and links, those of submodules among them. Paths are latin1. */
  readonly files: ReadonlyArray<TreeItem>
  /** The commit's own entries: files, folders and submodules, but nothing inside a submodule. */
  readonly entries: ReadonlyArray<TreeItem>
  /** The object folders that hold them. */
  readonly stores: ReadonlyArray<string>
  /** Submodules that were never fetched, which stay empty as in the user's checkout. */
  readonly absent: ReadonlyArray<string>
}

export const pathText = (path: string): string => Buffer.from(path, "latin1").toString()

const moduleFolders = (folder: string): ReadonlyArray<string> => {
  if (!fs.existsSync(folder)) return []
  if (fs.existsSync(join(folder, "HEAD"))) return [folder, ...moduleFolders(join(folder, "modules"))]
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? moduleFolders(join(folder, entry.name)) : []))
}

/**
 * A partial clone fetches objects when they are first read, which a repository that only borrows its object folder
 * cannot do. Packing the missing ones fetches them in one request.
 */
const fetchMissing = Effect.fnUntraced(function* (repository: string, gitFolder: string, commit: string) {
  const packs = join(gitFolder, "objects/pack")
  if (!fs.existsSync(packs) || !fs.readdirSync(packs).some((name) => name.endsWith(".promisor"))) return
  const git = yield* Git
  const run = (args: ReadonlyArray<string>, stdin?: string) =>
    git.run(repository, ["--git-dir", gitFolder, "--work-tree", ".", ...args], { stdin: stdin ?? "" })
  const { stdout } = yield* run(["rev-list", "--objects", "--no-walk", "--missing=print", commit])
  const missing = stdout.toString().match(/(?<=^\?)\w+\n/gm)
  if (missing !== null) yield* run(["pack-objects", "--stdout", "-q", "--window=0"], missing.join(""))
})

/** A commit's files, with each submodule's at the commit that it records. */
export const listCommit = Effect.fn("listCommit")(function* (source: Source, commit: string) {
  const git = yield* Git
  const files: Array<TreeItem> = []
  const stores = new Set<string>()
  const absent: Array<string> = []

  const holderOf = Effect.fnUntraced(function* (id: string, path: string) {
    const inPlace = join(source.repository, path, ".git")
    const candidates = [
      ...(fs.existsSync(inPlace) ? [inPlace] : []),
      ...moduleFolders(join(source.gitFolder, "modules")),
    ]
    for (const candidate of candidates) {
      const args = [
        "--git-dir",
        candidate,
        "--work-tree",
        ".",
        "rev-parse",
        "--git-common-dir",
        "-q",
        "--verify",
        `${id}^{commit}`,
      ]
      const { code, stdout } = yield* git.run(source.repository, args, { accept: [1, 128] })
      if (code === 0) return resolve(source.repository, stdout.toString().split("\n")[0] ?? "")
    }
    if (!fs.existsSync(inPlace)) return undefined
    return yield* new WorkspaceFailed({
      step: "checkout",
      detail: `the submodule ${path} lacks commit ${id}.`,
      remedy: `Run \`git fetch\` in ${path}.`,
    })
  })

  const visit = (
    gitFolder: string,
    id: string,
    prefix: string,
  ): Effect.Effect<ReadonlyArray<TreeItem>, GitFailed | WorkspaceFailed, Git> =>
    Effect.gen(function* () {
      stores.add(join(gitFolder, "objects"))
      const args = ["--git-dir", gitFolder, "--work-tree", ".", "ls-tree", "-r", "-t", "-z", "--full-tree", id]
      const entries = parseTree((yield* git.run(source.repository, args)).stdout, "latin1")
      for (const item of entries) {
        if (item.mode === FOLDER) continue
        const path = prefix + item.path
        if (item.mode !== SUBMODULE) files.push({ ...item, path })
        else {
          const holder = yield* holderOf(item.id, pathText(path))
          if (holder === undefined) absent.push(pathText(path))
          else yield* visit(holder, item.id, `${path}/`)
        }
      }
      yield* fetchMissing(source.repository, gitFolder, id)
      return entries
    })
  const entries = yield* visit(source.gitFolder, commit, "")
  return { files, entries, stores: [...stores], absent } satisfies Listing as Listing
})
