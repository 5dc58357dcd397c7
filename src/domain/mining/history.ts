import { isWithin } from "../files/Bundle.js"
import { count } from "../wording.js"
import { isSource, isTestMaterial } from "./fileRoles.js"
import { type Skip, skip } from "./Skip.js"

export interface Commit {
  readonly sha: string
  readonly parents: ReadonlyArray<string>
  readonly message: string
  /** What differs from the first parent. */
  readonly paths: ReadonlyArray<string>
}

/** A commit or a merged branch that changes both source and tests. */
export interface Candidate {
  readonly commit: Commit
  readonly base: string
  /** The commit's own message, then those of the branch that it merges. */
  readonly messages: ReadonlyArray<string>
}

export type Scanned = { readonly commit: Commit } & ({ readonly candidate: Candidate } | { readonly skip: Skip })

export const subjectOf = ({ message }: Pick<Commit, "message">): string => message.trim().split("\n", 1)[0] ?? ""

/** The options of `git log` whose output `parseLog` reads. No path starts with a slash. */
export const logFormat = ["-z", "--name-only", "--format=/%H %P%n%B"]

export const parseLog = (log: string): ReadonlyArray<Commit> => {
  const commits: Array<Commit & { paths: Array<string> }> = []
  for (const field of log.split("\0")) {
    if (field.startsWith("/")) {
      const end = field.indexOf("\n")
      const [sha = "", ...parents] = field.slice(1, end).trim().split(" ")
      commits.push({ sha, parents, message: field.slice(end + 1), paths: [] })
    } else if (field.trim() !== "") commits.at(-1)?.paths.push(field.replace(/^\n/, ""))
  }
  return commits
}

const MAX_SOURCE_FILES = 10
const MAX_FILES = 40
const MAX_BRANCH_COMMITS = 20

const faultOf = ({ parents, paths, message }: Commit, folder: string): Skip | undefined => {
  if (parents.length === 0) return skip("first_commit")
  const source = paths.filter(isSource)
  if (source.length === 0) return skip("no_source")
  if (!paths.some(isTestMaterial)) return skip("no_tests")
  if (folder !== "" && !source.some((path) => isWithin(path, folder))) return skip("outside_path")
  if (source.length > MAX_SOURCE_FILES || paths.length > MAX_FILES)
    return skip("too_large", count(paths.length, "file"))
  if (/^revert\b/i.test(message)) return skip("revert")
  // Their messages cannot say which behaviour to change, even where one does change.
  return /^(chore|style|ci|build|docs?|release)(\(.*\))?!?:/i.test(message) ? skip("mechanical") : undefined
}

/** For each merge, the line of commits that it brought in and that no earlier merge had, oldest first. */
const branchesOf = (commits: ReadonlyArray<Commit>): ReadonlyMap<Commit, ReadonlyArray<Commit>> => {
  const unclaimed = new Map(commits.map((commit) => [commit.sha, commit]))
  const claimLine = (tip: string | undefined) => {
    const line: Array<Commit> = []
    for (let commit = unclaimed.get(tip ?? ""); commit; commit = unclaimed.get(commit.parents[0] ?? "")) {
      unclaimed.delete(commit.sha)
      line.push(commit)
    }
    return line
  }
  const branches = new Map<Commit, ReadonlyArray<Commit>>()
  const pending = claimLine(commits[0]?.sha)
  for (let commit = pending.pop(); commit; commit = pending.pop()) {
    if (commit.parents.length < 2) continue
    const line = commit.parents.slice(1).flatMap(claimLine)
    branches.set(commit, line.toReversed())
    for (const inner of line) pending.push(inner)
  }
  return branches
}

/**
 * Sorts a history, given from its tip, into candidates and skipped commits, in the same order. A small merged branch
 * is one candidate. A larger one, or one that merges branches itself, is looked at commit by commit.
 */
export const scanCommits = (commits: ReadonlyArray<Commit>, folder: string): ReadonlyArray<Scanned> => {
  const branches = branchesOf(commits)
  const mergedBy = new Map<Commit, Commit>()
  const scanned = commits.map((commit): Scanned => {
    const branch = branches.get(commit)
    const fault = branch?.length === 0 ? skip("empty_merge") : faultOf(commit, folder)
    if (fault) return { commit, skip: fault }
    if (branch && (branch.length > MAX_BRANCH_COMMITS || branch.some((inner) => branches.get(inner)?.length)))
      return { commit, skip: skip("too_large", "its commits are tried one by one") }
    for (const inner of branch ?? []) mergedBy.set(inner, commit)
    const messages = [commit, ...(branch ?? []).filter((inner) => !branches.has(inner))].map(({ message }) => message)
    return { commit, candidate: { commit, base: commit.parents[0] ?? "", messages } }
  })
  return scanned.map((entry) => {
    const merge = mergedBy.get(entry.commit)
    return merge ? { commit: entry.commit, skip: skip("in_branch", merge.sha.slice(0, 7)) } : entry
  })
}
