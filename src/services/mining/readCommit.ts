import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Bundle, textOf } from "../../domain/files/Bundle.js"
import { type Change, codeLines, sourceOf } from "../../domain/mining/Change.js"
import type { HiddenTests } from "../../domain/mining/checkScript.js"
import { detectRunners, manifestsFor } from "../../domain/mining/detectRunners.js"
import { codeExtensions, isTestMaterial } from "../../domain/mining/fileRoles.js"
import { withGoCanaries } from "../../domain/mining/goCanary.js"
import type { Candidate } from "../../domain/mining/history.js"
import { type Before, fixNames } from "../../domain/mining/neededNames.js"
import { dependenciesOf } from "../../domain/mining/packageScripts.js"
import { needsFault } from "../../domain/mining/prompt.js"
import { givenCommand, type Runner, withoutInlineTests } from "../../domain/mining/Runner.js"
import { byCloseness, definesTests, isNamedAsTest, isRunnableTest, mayBeTest } from "../../domain/mining/selectTests.js"
import { type Skip, skip } from "../../domain/mining/Skip.js"
import type { Project } from "../../domain/Project.js"
import { splitPatch } from "../../domain/tasks/patch.js"
import { count } from "../../domain/wording.js"
import { Git } from "../ports/Git.js"
import { commitFiles } from "../tasks/commitFiles.js"
import { fixPatch } from "../tasks/fixPatch.js"

/** All that git can tell about a candidate, before any test runs. */
export interface Prospect {
  readonly candidate: Candidate
  readonly change: Change
  readonly before: Before
  readonly hidden: HiddenTests
  readonly runners: ReadonlyArray<Runner>
  /** The commit's test files, closest to the change first. */
  readonly tests: ReadonlyArray<string>
}

const MAX_FIX_LINES = 600
const MAX_HIDDEN_BYTES = 8 * 2 ** 20

const texts = (bundle: Bundle) => new Map(bundle.map((file) => [file.path, textOf(file)]))
const fault = (...why: Parameters<typeof skip>): Either.Either<Prospect, Skip> => Either.left(skip(...why))

/** Searches a commit's code files. */
const grep = Effect.fnUntraced(function* (root: string, commit: string, options: ReadonlyArray<string>, stdin: string) {
  const plain = ["grep", "-I", "--no-line-number", "--no-column", "--no-color", "--no-recurse-submodules", "-f", "-"]
  const code = codeExtensions.map((extension) => `*.${extension}`)
  const args = [...plain, ...options, commit, "--", ...code, ":(exclude).evolve"]
  return (yield* (yield* Git).run(root, args, { stdin, accept: [1] })).stdout.toString()
})

export const readCommit = Effect.fn("readCommit")(function* (project: Project, candidate: Candidate, command?: string) {
  const { root } = project
  const { base, commit } = candidate
  const patch = splitPatch(yield* fixPatch(project, { base, head: commit.sha }))
  const change = {
    fix: patch.filter((file) => !isTestMaterial(file.path)),
    tests: patch.filter((file) => isTestMaterial(file.path)),
  }
  const source = sourceOf(change)
  const size = source.reduce(
    (sum, file) => sum + (new TextDecoder().decode(file.content).match(/^[+-]/gm)?.length ?? 0),
    0,
  )
  if (size > MAX_FIX_LINES) return fault("too_large", count(size, "line"))

  const [old, now] = yield* Effect.all([commitFiles(root, base), commitFiles(root, commit.sha)], { concurrency: 2 })
  const changedTests = change.tests.map((file) => file.path)
  const kept = changedTests.filter(now.has)
  if (kept.length === 0) return fault("no_tests", "it only deletes some")
  if (!kept.every(now.isRegular)) return fault("linked_tests")
  const files = yield* now.read(kept)
  if (files.reduce((sum, file) => sum + file.content.length, 0) > MAX_HIDDEN_BYTES)
    return fault("too_large", "its tests are over 8 MiB")

  const packages = change.fix.map((file) => file.path).filter((path) => /(^|\/)package\.json$/.test(path))
  const oldFiles = texts(yield* old.read([...source.map((file) => file.path), ...packages]))
  for (const [path, manifest] of texts(yield* now.read(packages))) {
    const added = dependenciesOf(manifest).filter((name) => !dependenciesOf(oldFiles.get(path)).includes(name))
    if (added.length > 0) return fault("new_dependency", added.slice(0, 3).join(", "))
  }

  const defining = (yield* grep(root, commit.sha, ["-E", "-l", "-z"], definesTests)).split("\0")
  const found = defining.map((name) => name.slice(commit.sha.length + 1))
  const tests =
    command === undefined
      ? byCloseness([...new Set([...found, ...now.paths.filter(isNamedAsTest)])].filter(isRunnableTest), commit.paths)
      : byCloseness(now.paths.filter(mayBeTest), commit.paths)
  const [closest = ""] = tests
  const runners =
    command === undefined
      ? detectRunners(closest, texts(yield* now.read([closest, ...manifestsFor(closest)])))
      : [givenCommand(command)]
  if (runners.length === 0) return fault("unknown_runner", kept[0])

  const names = [...fixNames(change)].join("\n")
  const known = names === "" ? "" : yield* grep(root, base, ["-F", "-w", "-o", "-h"], names)
  const before = { files: oldFiles, names: new Set(known.split("\n")) }
  const hidden = withGoCanaries({ files, removed: changedTests.filter((path) => !now.has(path)) }, commit.sha)
  const tooMany = needsFault(change, before)
  const fixLines = [...codeLines(source, "+"), ...codeLines(source, "-")]
  const prospect: Prospect = {
    candidate,
    change,
    before,
    hidden,
    tests,
    runners: runners.map((runner) => withoutInlineTests(runner, fixLines)),
  }
  return tooMany ? Either.left(tooMany) : Either.right(prospect)
})
