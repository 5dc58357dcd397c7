import { relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { isWithin } from "../../domain/files/Bundle.js"
import { logFormat, parseLog, scanCommits, subjectOf } from "../../domain/mining/history.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"

export interface ScanOptions {
  /** A revision, an ISO date, or an age such as "6 months ago". */
  readonly since?: string | undefined
  /** The newest commit to look at; HEAD when absent. */
  readonly head?: string | undefined
  /** A folder or file in which a commit must change source, from the current folder when that is in the repository. */
  readonly path?: string | undefined
}

const MAX_COMMITS = 50_000

/** Git takes any text as a date, and reads what it does not know as now. */
const sinceFilter = Effect.fn("sinceFilter")(function* (root: string, since: string) {
  if (/^\d{4}-\d\d-\d\d/.test(since) && !Number.isNaN(Date.parse(since)))
    return `--since=${since.length === 10 ? `${since} 00:00` : since}`
  if (/^\d+[ .]*(hour|day|week|month|year)s?([ .]ago)?$/i.test(since)) return `--since=${since.replace(/^\d+/, "$& ")}`
  const [commit] = yield* (yield* Git).resolve(root, [since]).pipe(
    Effect.catchTag(
      "UnknownRevision",
      () =>
        new InvalidRequest({
          problem: `--since "${since}" is neither a commit nor a date.`,
          remedy: 'Give a commit or tag, a date such as 2025-01-31, or an age such as "6 months ago".',
        }),
    ),
  )
  return `^${commit}`
})

/** Every commit in range, newest first, as a candidate or with the reason that it is none. One pass of `git log`. */
export const scanHistory = Effect.fn("scanHistory")(function* (root: string, { since, head, path }: ScanOptions) {
  const git = yield* Git
  const [tip = ""] = yield* git
    .resolve(root, [head ?? "HEAD"])
    .pipe(
      Effect.mapError((error) =>
        error._tag === "UnknownRevision" && head === undefined
          ? new InvalidRequest({ problem: "This repository has no commits.", remedy: "Mine one that has a history." })
          : error,
      ),
    )
  const { cwd } = yield* Host
  const folder = path === undefined ? "" : relative(root, resolve(isWithin(cwd, root) ? cwd : root, path))
  const range = since === undefined ? [tip] : [tip, yield* sinceFilter(root, since.trim())]
  const plain = ["--date-order", "--no-renames", "--no-notes", "--diff-merges=first-parent", "--encoding=UTF-8"]
  const log = yield* git.run(root, ["log", ...logFormat, ...plain, `--max-count=${MAX_COMMITS}`, ...range, "--"])
  return scanCommits(parseLog(log.stdout.toString()), folder)
})

/** The commits that mining would try, in its order. Runs no tests and writes nothing. */
export const listCandidates = (root: string, options: ScanOptions) =>
  Effect.map(scanHistory(root, options), (history) => ({
    scanned: history.length,
    candidates: history.flatMap((entry) =>
      "candidate" in entry ? [{ commit: entry.commit.sha, subject: subjectOf(entry.commit) }] : [],
    ),
  }))
