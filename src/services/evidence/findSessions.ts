import { basename, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { sessionFolders } from "../../domain/agent/homes.js"
import type { Session } from "../../domain/evidence/Session.js"
import { isWithin } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { ifMissing } from "../files.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"
import { readHeading } from "./readTranscript.js"

export const daysAgo = (days: number) => Effect.map(Clock.currentTimeMillis, (now) => now - days * 86_400_000)

/** Where Claude Code and Codex keep the user's sessions. */
const transcriptFolders = (project: Project) =>
  Effect.map(Host, (host) => {
    const configured = project.settings.collection.transcripts_dir
    const { claude, codex, codexArchive } = sessionFolders(host)
    return [configured === join(host.home, ".claude", "projects") ? claude : configured, codex, codexArchive]
  })

/** The repository and its linked worktrees, innermost first. */
const workingTrees = Effect.fn("workingTrees")(function* (root: string) {
  const { stdout } = yield* (yield* Git).run(root, ["worktree", "list", "--porcelain"])
  const trees = stdout.toString().match(/(?<=^worktree ).*/gm) ?? []
  return [root, ...trees].toSorted((left, right) => right.length - left.length)
})

/**
 * The transcripts of this repository that changed at or after `since`, oldest first. Folder names lose characters,
 * so the records say where a session ran. A file that cannot be read is passed over.
 */
export const findSessions = Effect.fn("findSessions")(function* (project: Project, since = 0) {
  const fs = yield* FileSystem
  const trees = yield* workingTrees(project.root)
  const files = yield* Effect.forEach(yield* transcriptFolders(project), (folder) =>
    Effect.map(fs.readDirectory(folder, { recursive: true }).pipe(ifMissing<Array<string>>([])), (names) =>
      names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name)),
    ),
  )
  const sessionIn = Effect.fnUntraced(function* (file: string) {
    const info = yield* fs.stat(file)
    const modifiedAt = Option.getOrUndefined(info.mtime)?.getTime() ?? since
    const heading = info.type === "File" && modifiedAt >= since ? yield* readHeading(file) : undefined
    const tree = heading && trees.find((folder) => isWithin(heading.cwd, folder))
    if (heading === undefined || tree === undefined) return []
    // Claude Code removes its own worktrees when their session ends.
    const root = tree + (/^\/\.claude\/worktrees\/[^/]+/.exec(heading.cwd.slice(tree.length))?.[0] ?? "")
    const id = heading.id || basename(file, ".jsonl")
    return [{ agent: heading.agent, id, file, root, sidechain: heading.sidechain, modifiedAt } satisfies Session]
  })
  const found = yield* Effect.forEach(
    new Set(files.flat()),
    (file) => Effect.orElseSucceed(sessionIn(file), () => []),
    {
      concurrency: 16,
    },
  )
  return found.flat().toSorted((left, right) => left.modifiedAt - right.modifiedAt) as ReadonlyArray<Session>
})
