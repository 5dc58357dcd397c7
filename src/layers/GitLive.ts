import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Git, GitFailed, type GitOptions, NotARepository, UnknownRevision } from "../services/ports/Git.js"
import { Host } from "../services/ports/Host.js"
import { Process } from "../services/ports/Process.js"

/** Settings of the user's that would change output we parse, or run programs of theirs. */
const plainConfiguration = [
  "core.hooksPath=/dev/null",
  // Before 2.36, git would take "false" for a program to run.
  "core.fsmonitor=",
  // Replacements are private to a clone: snapshots and workers see the real objects.
  "core.useReplaceRefs=false",
  "core.quotePath=false",
  "color.ui=false",
  "color.diff=false",
  "diff.noprefix=false",
  "diff.mnemonicPrefix=false",
  "diff.relative=false",
  "diff.orderFile=/dev/null",
  "diff.algorithm=myers",
  "diff.indentHeuristic=true",
  "diff.interHunkContext=0",
  "diff.suppressBlankEmpty=false",
  "i18n.logOutputEncoding=UTF-8",
  "log.showSignature=false",
  "commit.gpgSign=false",
  "gc.auto=0",
  "maintenance.auto=false",
].flatMap((setting) => ["-c", setting])

/** Set by hooks and editors, these would aim commands at another repository, or outrank their flags and pathspecs. */
const redirecting =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|CONFIG|(SHALLOW|GRAFT)_FILE|ATTR_SOURCE|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/

export const GitLive = Layer.effect(
  Git,
  Effect.gen(function* () {
    const child = yield* Process
    const inherited = Object.fromEntries(Object.entries((yield* Host).env).filter(([name]) => !redirecting.test(name)))

    const run = Effect.fn("Git.run")(function* (cwd: string, args: ReadonlyArray<string>, options: GitOptions = {}) {
      const { exit, stdout, stderr, truncated } = yield* child.run({
        argv: ["git", "--no-pager", "--no-optional-locks", ...plainConfiguration, ...args],
        cwd,
        env: { ...inherited, LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", ...options.env },
        stdin: options.stdin,
        maxOutputBytes: 2 ** 29,
      })
      if (exit._tag === "Exited" && !truncated.stdout && (exit.code === 0 || options.accept?.includes(exit.code)))
        return { code: exit.code, stdout }
      const detail = truncated.stdout
        ? "its output is over 512 MiB"
        : exit._tag === "NotStarted"
          ? exit.reason
          : stderr.toString().trim().slice(-2000)
      return yield* new GitFailed({
        command: args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith("-")) ?? "",
        detail: detail || exit._tag,
      })
    })

    return Git.of({
      run,
      root: (folder) =>
        run(folder, ["rev-parse", "--show-toplevel"]).pipe(
          Effect.map(({ stdout }) => stdout.toString().replace(/\n$/, "")),
          Effect.mapError((error) =>
            /not a git repository|must be run in a work tree/.test(error.detail)
              ? new NotARepository({ folder })
              : error,
          ),
        ),
      resolve: Effect.fn("Git.resolve")(function* (repository, revisions) {
        const stdin = revisions.map((revision) => `${revision.replaceAll("\n", " ")}^{commit}\n`).join("")
        const lines = (yield* run(repository, ["cat-file", "--batch-check=%(objectname)"], { stdin })).stdout
          .toString()
          .split("\n")
        return yield* Effect.forEach(revisions, (revision, index) => {
          const id = lines[index] ?? ""
          return /^[0-9a-f]+$/.test(id) ? Effect.succeed(id) : new UnknownRevision({ revision })
        })
      }),
    })
  }),
)
