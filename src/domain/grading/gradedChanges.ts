import { applyPatch } from "diff"
import * as Either from "effect/Either"
import { type FilePatch, pathsOf } from "../tasks/patch.js"
import { type Change, entryText } from "../workspace/Change.js"
import { isManifest, restoreRunnerKeys } from "./manifests.js"
import { configuresRunner, shadowsRunner } from "./runnerFiles.js"
import { isTestCode, isTestData } from "./testCode.js"

export interface GradingRule {
  readonly fix: ReadonlyArray<FilePatch>
  readonly cacheDirs: ReadonlyArray<string>
  /** Only for proving a task's own fix, whose tests may count. */
  readonly keepTestCode?: boolean
}

export interface Graded {
  /** What the check sees. */
  readonly changes: ReadonlyArray<Change>
  /** The paths whose changes were undone, wholly or in part. */
  readonly undone: ReadonlyArray<string>
}

const inCacheDir = (path: string, cacheDirs: ReadonlyArray<string>): boolean =>
  cacheDirs.some((folder) => `/${path}`.includes(`/${folder}/`))

const withRunnerKeys = (change: Change, fix: ReadonlyArray<FilePatch>): Change | undefined => {
  const patch = fix.find((file) => file.path === change.path)
  if (change.after === null || change.after.kind === "link") return patch && change
  const [before, after] = [entryText(change.before), entryText(change.after)]
  const fixed =
    patch && Either.getOrUndefined(Either.try(() => applyPatch(before, new TextDecoder().decode(patch.content))))
  const text = restoreRunnerKeys(change.path, { before, after, fixed: fixed || before })
  if (text === after) return change
  return text === before
    ? undefined
    : { ...change, after: { ...change.after, content: new TextEncoder().encode(text) } }
}

/**
 * The part of an agent's work that a check may see. Test code never counts: preflight proves that the fix passes
 * without any, so a new test can neither help nor harm.
 */
export const gradedChanges = (changes: ReadonlyArray<Change>, rule: GradingRule): Graded => {
  const fixed = new Set(pathsOf(rule.fix))
  const grade = (change: Change): Change | undefined => {
    const { path, before } = change
    if (isTestCode(path)) return rule.keepTestCode ? change : undefined
    if (isTestData(path) && before !== null && !fixed.has(path)) return undefined
    if (isManifest(path)) return withRunnerKeys(change, rule.fix)
    if (fixed.has(path)) return change
    const planted =
      before === null && (shadowsRunner(path) || path.endsWith(".pyc") || inCacheDir(path, rule.cacheDirs))
    return planted || configuresRunner(path) ? undefined : change
  }
  const graded = changes.map(grade)

  // A file or link in the place of a folder would take away what is restored inside that folder.
  const restoredFolders = new Set(
    changes.flatMap(({ path, after }, index) =>
      after === null && graded[index] === undefined
        ? [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index))
        : [],
    ),
  )
  const kept = graded.map((change) => (change && restoredFolders.has(change.path) ? undefined : change))
  return {
    changes: kept.filter((change) => change !== undefined),
    undone: changes.filter((change, index) => kept[index] !== change).map(({ path }) => path),
  }
}
