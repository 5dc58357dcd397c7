import * as Effect from "effect/Effect"
import type { Moment } from "../../domain/evidence/repairs.js"
import { Git } from "../ports/Git.js"

/** No lines when git has no answer: the working tree may be gone, and so may a commit or a branch. */
export const linesOf = (root: string, args: ReadonlyArray<string>) =>
  Effect.flatMap(Git, (git) => git.run(root, args)).pipe(
    Effect.map(({ stdout }) => stdout.toString().split("\n").filter(Boolean)),
    Effect.orElseSucceed((): Array<string> => []),
  )

/** HEAD before that second, then the places that it moved to within it. */
const inReflog = Effect.fn("inReflog")(function* (tree: string, second: number) {
  const entries = (yield* linesOf(tree, [
    "log",
    "-g",
    "--no-show-signature",
    "--date=unix",
    "--format=%H %gd",
    "HEAD",
    "--",
  ])).map((entry) => ({ commit: entry.split(" ")[0] ?? "", second: Number(/\{(\d+)\}/.exec(entry)?.[1]) }))
  const within = entries.filter((entry) => entry.second === second).toReversed()
  return [entries.find((entry) => entry.second < second) ?? [], within].flat().map(({ commit }) => commit)
})

/**
 * The commits that may have been checked out at a moment of a session, likeliest first. `tree` is the working tree
 * that it ran in. Transcripts record a commit only when a session starts, so later requests go by git's own records.
 */
export const baseCommits = Effect.fn("baseCommits")(function* (repository: string, tree: string, moment: Moment) {
  const { at, checkout, isFresh } = moment
  const recorded = /^[0-9a-f]+$/.test(checkout?.commit ?? "")
    ? yield* linesOf(repository, ["rev-parse", "-q", "--verify", `${checkout?.commit}^{commit}`])
    : []
  if (at === null || (isFresh && recorded.length > 0)) return recorded
  const second = Math.floor(at / 1000)
  const logged = yield* inReflog(tree, second)
  if (logged.length > 0) return logged
  const branch = checkout?.branch ? `refs/heads/${checkout.branch}` : "HEAD"
  const latest = yield* linesOf(repository, [
    "rev-list",
    "-1",
    "--first-parent",
    `--min-age=${second - 1}`,
    branch,
    "--",
  ])
  return [...new Set([...latest, ...recorded])]
})
