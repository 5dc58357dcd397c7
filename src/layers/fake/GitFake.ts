import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { isWithin } from "../../domain/files/Bundle.js"
import { Git, GitFailed, NotARepository, UnknownRevision } from "../../services/ports/Git.js"
import type { Files } from "./FileSystemFake.js"

export interface FakeRepository {
  readonly root: string
  /** Each commit's files by its id, oldest first. The last is HEAD. */
  readonly commits: Readonly<Record<string, Files>>
}

export const findCommit = ({ commits }: FakeRepository, revision: string): string | undefined =>
  revision === "HEAD"
    ? Object.keys(commits).at(-1)
    : Object.keys(commits).find((id) => revision.length >= 4 && id.startsWith(revision))

/** Finds the root, resolves commits, and lists the one working tree and its tracked files. Any other command fails by name. */
export const GitFake = (repository: FakeRepository) =>
  Layer.succeed(Git, {
    root: (folder) =>
      isWithin(folder, repository.root) ? Effect.succeed(repository.root) : new NotARepository({ folder }),
    resolve: (_, revisions) =>
      Effect.forEach(revisions, (revision) =>
        Effect.mapError(Effect.fromNullable(findCommit(repository, revision)), () => new UnknownRevision({ revision })),
      ),
    run: (_, [command = "", ...flags]) => {
      if (command === "worktree")
        return Effect.succeed({
          code: 0,
          stdout: Buffer.from(`worktree ${repository.root}${flags.includes("-z") ? "\0" : "\n"}`),
        })
      if (command !== "ls-files") return new GitFailed({ command, detail: "the fake repository has no such command" })
      const tracked =
        !flags.some((flag) => ["--", "--others", "--deleted"].includes(flag)) || flags.includes("--cached")
          ? Object.keys(Object.values(repository.commits).at(-1) ?? {}).toSorted()
          : []
      return Effect.succeed({ code: 0, stdout: Buffer.from(tracked.map((path) => `${path}\0`).join("")) })
    },
  })
