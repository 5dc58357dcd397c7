import * as Effect from "effect/Effect"
import type { Fix } from "../../domain/evidence/Proposal.js"
import type { Repair } from "../../domain/evidence/repairs.js"
import { patched, pathsEditedBy, replay } from "../../domain/evidence/replay.js"
import type { Session } from "../../domain/evidence/Session.js"
import { isWithin, textFile } from "../../domain/files/Bundle.js"
import { isTestMaterial } from "../../domain/mining/fileRoles.js"
import type { Project } from "../../domain/Project.js"
import { maskCode } from "../../domain/secrets/mask.js"
import { pathsOf, splitPatch } from "../../domain/tasks/patch.js"
import { Git } from "../ports/Git.js"
import { harnessPaths } from "../project/liveHarness.js"
import { fixPatch } from "../tasks/fixPatch.js"
import { baseCommits, linesOf } from "./baseCommit.js"
import { daysAgo } from "./findSessions.js"

const DAY_S = 86_400

const contentsAt = Effect.fn("contentsAt")(function* (root: string, commit: string, paths: ReadonlyArray<string>) {
  const git = yield* Git
  const read = (path: string) =>
    Effect.map(git.run(root, ["cat-file", "blob", `${commit}:${path}`], { accept: [128] }), ({ code, stdout }) =>
      code === 0 ? stdout.toString() : null,
    )
  const contents = yield* Effect.forEach(paths, read, { concurrency: 4 })
  return new Map(paths.map((path, index) => [path, contents[index] ?? null]))
})

/** The harness is the experiment, and ignored files and `.env` files are nobody's fix. */
const editsToKeep = Effect.fn("editsToKeep")(function* (project: Project, { edits }: Repair) {
  const stdin = pathsEditedBy(edits).join("\0")
  const listing = yield* (yield* Git).run(project.root, ["check-ignore", "-z", "--stdin"], { stdin, accept: [1, 128] })
  const excluded = [
    ".evolve",
    ".claude",
    ".git",
    ...harnessPaths(project.settings),
    ...listing.stdout.toString().split("\0"),
  ]
  return edits.filter(
    ({ path }) => !/(^|\/)\.env(\.|$)/.test(path) && !excluded.some((folder) => folder && isWithin(path, folder)),
  )
})

/** What git holds of the work: the next commit, or the working tree, if that is from the same day. */
const patchInGit = Effect.fn("patchInGit")(function* (project: Project, session: Session, base: string, at: number) {
  const later = ["rev-list", "--first-parent", "--ancestry-path", "--timestamp", `${base}..HEAD`, "--"]
  const [seconds, head] = (yield* linesOf(session.root, later)).at(-1)?.split(" ") ?? []
  if (head !== undefined)
    return Number(seconds) - at / 1000 < DAY_S
      ? [{ source: head, patch: yield* fixPatch(project, { base, head }) }]
      : []
  const [tip] = yield* linesOf(project.root, ["rev-parse", "HEAD"])
  const isCurrent = tip === base && session.root === project.root && at > (yield* daysAgo(1))
  return isCurrent ? [{ source: "working tree", patch: yield* fixPatch(project, { base }) }] : []
})

/** Tests that the session wrote become the check's own, since no rollout would write the same ones. */
const fixFrom = Effect.fn("fixFrom")(function* (
  root: string,
  base: string,
  { source, patch }: { readonly source: string; readonly patch: Buffer },
  secrets: ReadonlyArray<string>,
) {
  const parts = splitPatch(patch)
  const tests = parts.filter((part) => isTestMaterial(part.path) && !part.binary)
  const before = yield* contentsAt(root, base, pathsOf(tests))
  const files = tests.flatMap(({ change, content, from, path }) => {
    const after = change !== "delete" && patched(before.get(from) ?? "", Buffer.from(content).toString())
    return after === false ? [] : [textFile(path, maskCode(after, secrets), after.startsWith("#!"))]
  })
  const removed = tests.filter(({ change }) => change === "delete").map(({ path }) => path)
  const masked = parts.map(({ binary, content }) => {
    const text = Buffer.from(content).toString()
    const clean = binary ? text : maskCode(text, secrets)
    return clean === text ? content : Buffer.from(clean)
  })
  return { source, patch: Buffer.concat(masked), files: pathsOf(parts), tests: { files, removed } } satisfies Fix
})

/**
 * The commit that a repair started from, and its fix: the session's own edits made again on that commit, then what git
 * holds, which also covers edits made by shell or by hand. Gives the reason when there is none.
 */
export const recoverFixes = Effect.fn("recoverFixes")(function* (
  project: Project,
  session: Session,
  repair: Repair,
  secrets: ReadonlyArray<string>,
) {
  const commits = yield* baseCommits(project.root, session.root, repair)
  const edits = yield* editsToKeep(project, repair)
  const replays = yield* Effect.forEach(commits, (commit) =>
    Effect.map(contentsAt(project.root, commit, pathsEditedBy(edits)), (contents) => replay(contents, edits)),
  )
  const fitting = Math.max(0, replays.findIndex(Boolean))
  const [base, replayed] = [commits[fitting], replays[fitting]]
  if (base === undefined) return "its starting commit is not in this repository"

  const own = replayed ? [{ source: "session", patch: Buffer.from(replayed) }] : []
  const expected = replayed ? pathsOf(splitPatch(replayed)) : pathsEditedBy(edits)
  const inGit = (yield* patchInGit(project, session, base, repair.at ?? session.modifiedAt)).filter(({ patch }) => {
    const paths = pathsOf(splitPatch(patch))
    return expected.every((path) => paths.includes(path))
  })
  const fixes = yield* Effect.forEach([...own, ...inGit], (found) => fixFrom(project.root, base, found, secrets))
  const real = fixes.filter((fix) => fix.files.some((path) => !isTestMaterial(path)))
  if (real.length > 0) return { base, fixes: real }
  return own.length > 0 ? "it changed only tests" : `its edits fit neither ${base.slice(0, 7)} nor the commit after it`
})
