// What lies around the harness: the repository's files and history, and names in use elsewhere.
import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { layoutOf } from "../../domain/agent/layout.js"
import type { Project } from "../../domain/Project.js"
import { parseMoves } from "../../domain/routing/moves.js"
import type { Neighbours } from "../../domain/routing/nameFindings.js"
import { listFolder } from "../files.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"

const HISTORY_COMMITS = 2000

const gitFiles = (root: string, ...flags: ReadonlyArray<string>) =>
  Effect.flatMap(Git, (git) => git.run(root, ["ls-files", "-z", ...flags])).pipe(
    Effect.map(({ stdout }) => stdout.toString().split("\0").slice(0, -1)),
  )

export const trackedFiles = (root: string) => gitFiles(root, "--cached", "--recurse-submodules")

/** New and ignored files. An ignored folder is one entry that ends in a slash, since it may be huge. */
export const untrackedFiles = (root: string) =>
  Effect.all(
    [
      gitFiles(root, "--others", "--exclude-standard"),
      gitFiles(root, "--others", "--exclude-standard", "--ignored", "--directory"),
    ],
    { concurrency: 2 },
  ).pipe(Effect.map((lists) => lists.flat()))

/** Staged and recent renames and deletions, newest first. None where git cannot tell, as before the first commit. */
export const recentMoves = Effect.fn("recentMoves")(function* (root: string) {
  const git = yield* Git
  const read = (args: ReadonlyArray<string>, stdin = "") =>
    git.run(root, args, { stdin, env: { GIT_NO_LAZY_FETCH: "1" } }).pipe(
      Effect.map(({ stdout }) => stdout.toString()),
      Effect.orElseSucceed(() => ""),
    )
  const format = ["-M", "--diff-filter=RD", "--name-status", "-z"]
  const commits = read(["rev-list", `--max-count=${HISTORY_COMMITS}`, "--no-merges", "HEAD", "--"])
  const outputs = yield* Effect.all(
    [
      read(["diff-index", "--cached", ...format, "HEAD", "--"]),
      Effect.flatMap(commits, (ids) => read(["diff-tree", "--stdin", "-r", ...format], ids)),
    ],
    { concurrency: 2 },
  )
  return outputs.flatMap(parseMoves)
})

export const readNeighbours = Effect.fn("readNeighbours")(function* (project: Project, names: ReadonlySet<string>) {
  const fs = yield* FileSystem
  const { env, home } = yield* Host
  const layout = layoutOf(project.settings.agent)
  const namesIn = (folder: string) => Effect.orElseSucceed(listFolder(folder), () => [])
  const markdownIn = (folder: string, shownAs: string) =>
    Effect.map(namesIn(folder), (files) =>
      files.filter((file) => file.endsWith(".md")).map((file) => [file.slice(0, -3), join(shownAs, file)] as const),
    )

  const claudeHome = env.CLAUDE_CONFIG_DIR || join(home, ".claude")
  const isClaude = layout.rules !== undefined
  const skillsFolder = isClaude ? join(claudeHome, "skills") : join(home, layout.skills)
  // In a repository at the home folder, the user's own items are the repository's.
  if (skillsFolder === join(project.root, layout.skills))
    return { commands: new Map(), personal: new Map() } as Neighbours
  const skills = yield* Effect.filter(
    (yield* namesIn(skillsFolder))
      .filter((name) => names.has(name))
      .map((name) => [name, join(skillsFolder, name, "SKILL.md")] as const),
    ([, file]) => Effect.isSuccess(fs.access(file)),
  )
  const rules = isClaude ? yield* markdownIn(join(claudeHome, "rules"), join(claudeHome, "rules")) : []
  const commands = isClaude ? yield* markdownIn(join(project.root, ".claude/commands"), ".claude/commands") : []
  const neighbours: Neighbours = { commands: new Map(commands), personal: new Map([...skills, ...rules]) }
  return neighbours
})
