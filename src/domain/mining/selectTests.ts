import { posix } from "node:path"
import { isWithin } from "../files/Bundle.js"
import { isTestCode } from "../grading/testCode.js"
import { isFixture, isTestMaterial } from "./fileRoles.js"
import { choosesFiles, type Runner } from "./Runner.js"

/** For `git grep -E`: a line that defines a test, in any language with a known runner. */
export const definesTests = [
  "^[[:space:]]*(await )?(describe|it|test|suite|context)([.][A-Za-z]+)*[(`]",
  "^[[:space:]]*(async )?def test",
  "^func (Test|Example|Fuzz)",
  "#[[]([a-z_]+::)?test",
].join("|")

export const isNamedAsTest = (path: string): boolean => /(^|\/)test_[^/]*\.py$|[._-](test|spec)\.[a-z]+$/.test(path)

/** Test code in any language, but for sample programs and the usual names of helpers. */
export const mayBeTest = (path: string): boolean =>
  isTestCode(path) &&
  isTestMaterial(path) &&
  !isFixture(path) &&
  (isNamedAsTest(path) || !/(^|\/)(_[^_]|support\/|helpers?[/.]|setup\.)/.test(path))

export const isRunnableTest = (path: string): boolean =>
  mayBeTest(path) &&
  /\.[cm]?[jt]sx?$|\.py$|_test\.go$|\.rs$/.test(path) &&
  !/\.(test-d|d|bench)\.ts$|(^|\/)conftest\.py$/.test(path)

const language = (path: string) => posix.extname(path).replace(/^\.[cm]?([jt]s)x?$/, ".$1")

const stem = (path: string) =>
  posix
    .basename(path)
    .toLowerCase()
    .replace(/^test_|(_test)?\..*$/g, "")

const sharedFolders = (left: string, right: string) => {
  const [ours, theirs] = [left, right].map((path) => posix.dirname(path).split("/"))
  const parting = ours?.findIndex((part, index) => part !== theirs?.[index]) ?? 0
  return parting === -1 ? (ours?.length ?? 0) : parting
}

/** Closest first: named like a changed file, then near one. */
export const byCloseness = (tests: ReadonlyArray<string>, changed: ReadonlyArray<string>): ReadonlyArray<string> => {
  const closeness = (test: string) =>
    Math.max(
      ...changed.map(
        (path) => (path === test ? 1000 : 0) + (stem(path) === stem(test) ? 100 : 0) + sharedFolders(path, test),
      ),
    )
  return tests
    .map((test) => [test, closeness(test)] as const)
    .toSorted(([, left], [, right]) => right - left)
    .map(([test]) => test)
}

/** Of the tests by closeness, those that the runner can take together with the first. */
export const testsFor = (runner: Runner, tests: ReadonlyArray<string>): ReadonlyArray<string> => {
  const compilesAny = runner.name === "vitest" || runner.name === "jest"
  return tests.filter(
    (test) =>
      (runner.folder === "." || isWithin(test, runner.folder)) &&
      (compilesAny ? /\.[jt]s$/.test(language(test)) : language(test) === language(tests[0] ?? "")),
  )
}

/** The tests in which a change must show: those that it edits, or all where it also edits data or helpers. */
export const testsShowing = (runner: Runner, tests: ReadonlyArray<string>, edited: ReadonlyArray<string>) =>
  // AVA's names for tests depend on which files run together.
  choosesFiles(runner) && runner.name !== "ava" && edited.every((path) => tests.includes(path))
    ? tests.filter((test) => edited.includes(test))
    : tests
