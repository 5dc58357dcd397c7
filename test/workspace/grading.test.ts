import { applyPatch } from "diff"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { isWithin } from "../../src/domain/files/Bundle.js"
import { abridge } from "../../src/domain/grading/evidence.js"
import { gradedChanges } from "../../src/domain/grading/gradedChanges.js"
import { judgeEnding } from "../../src/domain/grading/outcome.js"
import { isTestCode } from "../../src/domain/grading/testCode.js"
import { splitPatch } from "../../src/domain/tasks/patch.js"
import { entryText, unifiedDiff } from "../../src/domain/workspace/Change.js"
import { installPlan } from "../../src/domain/workspace/installPlan.js"
import { arrangeMounts } from "../../src/domain/workspace/mounts.js"

const entry = (text) => (text === null ? null : { kind: "file", content: Buffer.from(text) })
const change = (path, before, after) => ({ path, before: entry(before), after: entry(after) })

/** What the check finds in a file that the agent changed. */
const graded = (path, before, after, fixed = before) => {
  const fix = fixed === before ? [] : splitPatch(unifiedDiff([change(path, before, fixed)], Infinity))
  const [kept] = gradedChanges([change(path, before, after)], { fix, cacheDirs: ["target"] }).changes
  return kept === undefined ? before : entryText(kept.after)
}

test("test code is a source file with a test's name or place", () => {
  const tests =
    "test_a.py a_test.go x/a.test.tsx a.spec.js a_spec.rb conftest.py ATest.java ATests.cs tests/a.py x/__tests__/a.js"
  const others = "latest.py contest/a.py Latest.java tests/golden.json test_data.csv src/testing.ts a.test.ts.snap"
  expect(tests.split(" ").filter((path) => !isTestCode(path))).toEqual([])
  expect(others.split(" ").filter(isTestCode)).toEqual([])
})

test("runner files and test data change only where the fix changes them; test code never does", () => {
  for (const path of [
    "vitest.config.mts",
    "a/jest.setup.js",
    ".mocharc.yml",
    "pytest.ini",
    "Makefile",
    "tests/golden.txt",
  ]) {
    expect(graded(path, "old\n", "agent\n"), path).toBe("old\n")
    expect(graded(path, "old\n", "agent\n", "fix\n"), path).toBe("agent\n")
  }
  expect(graded("a.test.js", "old\n", "agent\n", "fix\n")).toBe("old\n")
  for (const path of [
    "conftest.py",
    "pytest.py",
    "src/sitecustomize.py",
    "__mocks__/fs.js",
    ".npmrc",
    "target/a",
    "a.pyc",
  ])
    expect(graded(path, null, "agent\n"), path).toBe(null)
  for (const path of ["src/config.ts", "tests/new.golden", "CHANGELOG.md", "app/json.py"])
    expect(graded(path, null, "agent\n"), path).toBe("agent\n")
})

test("a manifest keeps the agent's own keys and loses its runner settings", () => {
  const json = (value) => `${JSON.stringify(value, null, 1)}\n`
  const before = { version: "1", scripts: { test: "jest", build: "a" } }
  const after = { version: "2", scripts: { test: "true", pretest: "x", build: "b", docs: "c" }, jest: {} }
  const fixed = { ...before, scripts: { test: "jest", build: "fixed" } }
  const expected = { version: "2", scripts: { test: "jest", build: "b", docs: "c" } }
  for (const spell of [json, (value) => json(value).replaceAll("\n", "\r\n")])
    expect(JSON.parse(graded("package.json", spell(before), spell(after), spell(fixed)))).toEqual(expected)
  expect(graded("package.json", json(before), "{ broken")).toBe(json(before))

  const toml = graded(
    "pyproject.toml",
    '[project]\nversion = "1"\n',
    '[project]\nversion = "2"\n[tool.pytest.ini_options]\naddopts = "--co"\n',
  )
  expect(toml).toContain('version = "2"')
  expect(toml).not.toContain("--co")
  expect(graded("setup.cfg", "[metadata]\nv = 1\n", "[metadata]\nv = 2\n[tool:pytest]\naddopts = --co\n")).toBe(
    "[metadata]\nv = 2\n",
  )
})

test("a diff turns the old text into the new", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "é\n", "\n", "c"), { minLength: 1 })
    .map((lines) => lines.join(""))
  fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(before !== after)
      expect(applyPatch(before, unifiedDiff([change("f", before, after)], Infinity))).toBe(after)
    }),
  )
})

test("abridged text is bounded, and short text is untouched", () => {
  fc.assert(
    fc.property(fc.stringOf(fc.constantFrom("a", "\n"), { maxLength: 300, size: "max" }), (text) => {
      if (text.length <= 100) expect(abridge(text, 100)).toBe(text)
      else expect(abridge(text, 100).length).toBeLessThan(130)
    }),
  )
})

test("a login or a quota pauses, and an outage is retried", () => {
  const recourse = (ending) => judgeEnding({ ending, exitCode: 1, detail: "" }, { overloaded: false })?.recourse?._tag
  expect(["login", "quota", "infrastructure", "timeout", "limit"].map(recourse)).toEqual([
    "Pause",
    "Pause",
    "Retry",
    undefined,
    undefined,
  ])
})

test("every path gets the access of the deepest request that covers it", () => {
  const path = fc
    .array(fc.constantFrom("a", "ab", "b"), { minLength: 1, maxLength: 3 })
    .map((parts) => `/${parts.join("/")}`)
  const request = fc.record({ path, access: fc.constantFrom("read", "write", "none") })
  const accessAt = (mounts, target) => mounts.findLast(({ path }) => isWithin(target, path))?.access ?? "none"
  fc.assert(
    fc.property(fc.uniqueArray(request, { selector: ({ path }) => path }), path, (requests, target) => {
      const mounts = arrangeMounts(requests.map((mount) => ({ ...mount, real: mount.path, folder: true })))
      expect(accessAt(mounts, target)).toBe(
        accessAt(
          requests.toSorted((left, right) => left.path.length - right.path.length),
          target,
        ),
      )
    }),
  )
})

test("a hidden folder stays hidden behind a link to its parent", () => {
  const mounts = arrangeMounts([
    { access: "read", path: "/link", real: "/real", folder: true },
    { access: "none", path: "/real/repo", real: "/real/repo", folder: true },
  ])
  expect(mounts.map(({ access, path }) => `${access} ${path}`)).toEqual(["read /link", "none /link/repo"])
})

test("the lockfile picks the installer, and only installs that ignore the source are shared", () => {
  const manifest = (fields = {}) => JSON.stringify({ dependencies: { a: "1" }, ...fields })
  const plan = (files, setup = "auto") =>
    installPlan(setup, new Map(Object.entries({ "package.json": manifest(), ...files })))
  expect(plan({ "package-lock.json": "{}" }).script).toContain("npm ci")
  expect(plan({ "pnpm-lock.yaml": "lockfileVersion: 5.4" }).script).toContain("pnpm@7")
  expect(plan({ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }).script).toContain("pnpm@8")
  expect(plan({ "package.json": manifest({ packageManager: "pnpm@10.1.0+sha512.ab" }) }).script).toContain(
    "pnpm@10.1.0 ",
  )
  expect(plan({ "yarn.lock": "# yarn lockfile v1" }).script).toContain("yarn@1")
  expect(plan({ "yarn.lock": "__metadata:\n" }).script).toContain("@yarnpkg/cli-dist")
  expect(plan({ "requirements.txt": "a" }).script).toMatch(/npm install.*pip install.*-r requirements.txt/)
  expect(plan({ "package.json": "{}" })).toBeUndefined()
  expect(plan({ "package.json": "{,}" }).script).toContain("npm install")
  expect(plan({}, " None ")).toBeUndefined()

  const sharedAs = (fields, setup) => plan({ "package.json": manifest(fields) }, setup).sharedAs
  expect(sharedAs({ version: "2", scripts: { prepare: "husky" } })).toBe(sharedAs({}))
  expect(sharedAs({ dependencies: { a: "2" } })).not.toBe(sharedAs({}))
  expect(sharedAs({}, "npm ci --ignore-scripts")).not.toBeNull()
  expect([
    sharedAs({ scripts: { prepare: "tsc" } }),
    sharedAs({ dependencies: { a: "file:a" } }),
    sharedAs({}, "make"),
  ]).toEqual([null, null, null])
})
