import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"

export class GitFailed extends Schema.TaggedError<GitFailed>()("GitFailed", {
  command: Schema.String,
  detail: Schema.String,
}) {
  override get message() {
    return `git ${this.command} failed: ${this.detail}`
  }
  get remedy() {
    if (this.detail.includes("safe.directory"))
      return "If you trust the repository's owner, run the command that git names."
    return "Check that git is installed, the repository is intact and the disk has room."
  }
}

export class NotARepository extends Schema.TaggedError<NotARepository>()("NotARepository", { folder: Schema.String }) {
  override get message() {
    return `${this.folder} is not in the working tree of a git repository.`
  }
  get remedy() {
    return "Change to your repository, or create one with `git init`."
  }
}

export class UnknownRevision extends Schema.TaggedError<UnknownRevision>()("UnknownRevision", {
  revision: Schema.String,
}) {
  override get message() {
    return `No commit is named "${this.revision}".`
  }
  get remedy() {
    if (this.revision === "HEAD") return "Make a first commit: this branch has none."
    return "Fetch it (`git fetch --unshallow` in a shallow clone), or pick one from `git log --oneline`."
  }
}

export interface GitOptions {
  readonly stdin?: string | Uint8Array
  readonly env?: Readonly<Record<string, string>>
  /** Exit statuses beside 0 that are answers, not failures. */
  readonly accept?: ReadonlyArray<number>
}

export class Git extends Context.Tag("cortex/Git")<
  Git,
  {
    /** The top of the working tree that holds `folder`. */
    readonly root: (folder: string) => Effect.Effect<string, NotARepository | GitFailed>
    /** The full id of each commit. */
    readonly resolve: (
      repository: string,
      revisions: ReadonlyArray<string>,
    ) => Effect.Effect<ReadonlyArray<string>, UnknownRevision | GitFailed>
    /** Any other git command, in the C locale and without hooks, pagers or colour. */
    readonly run: (
      cwd: string,
      args: ReadonlyArray<string>,
      options?: GitOptions,
    ) => Effect.Effect<{ readonly code: number; readonly stdout: Buffer }, GitFailed>
  }
>() {}
