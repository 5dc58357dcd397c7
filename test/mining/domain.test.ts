import { createTwoFilesPatch } from "diff"
import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { detectRunners } from "../../src/domain/mining/detectRunners.js"
import { expectTests } from "../../src/domain/mining/expectTests.js"
import { scanCommits } from "../../src/domain/mining/history.js"
import { namesIn, neededNames } from "../../src/domain/mining/neededNames.js"
import { needsFault, writePrompt } from "../../src/domain/mining/prompt.js"
import { splitPatch } from "../../src/domain/tasks/patch.js"

describe("history", () => {
  const both = ["src/a.js", "test/a.test.js"]
  const commit = (sha, parents, paths) => ({ sha, parents: [...parents], paths, message: `work ${sha}` })
  const scan = (commits, folder = "") =>
    scanCommits(commits, folder).map((entry) => `${entry.commit.sha} ${entry.skip?.cause ?? "candidate"}`)

  test("a merged branch is one change, and merging the main line into it is none", () => {
    const commits = [
      commit("M", "2d", both),
      commit("d", "c", ["src/a.js"]),
      commit("c", "b2", both),
      commit("2", "1", both),
      commit("b", "1", ["test/a.test.js"]),
      commit("1", "", both),
    ]
    expect(scan(commits)).toEqual([
      "M candidate",
      "d in_branch",
      "c in_branch",
      "2 candidate",
      "b in_branch",
      "1 first_commit",
    ])
    expect(scanCommits(commits, "")[0].candidate).toMatchObject({ base: "2", messages: ["work M", "work b", "work d"] })
  })

  test("a large merge is tried commit by commit, and --path narrows by source", () => {
    const many = Array.from({ length: 11 }, (_, index) => `src/${index}.js`)
    const commits = [commit("M", "1b", [...many, ...both]), commit("b", "1", both), commit("1", "", [])]
    expect(scan(commits)).toEqual(["M too_large", "b candidate", "1 first_commit"])
    expect(scan(commits, "test")[1]).toBe("b outside_path")
  })
})

describe("runners", () => {
  const manifest = (scripts, devDependencies = {}) => JSON.stringify({ scripts, devDependencies })
  const detect = (path, files) => detectRunners(path, new Map(Object.entries(files)))

  test.each([
    [
      { test: "npm run lint && npm run unit", unit: "nyc mocha -r esm --reporter dot 'test/*.js'" },
      { name: "mocha", options: ["-r", "esm"] },
    ],
    [
      { test: "cross-env TZ=UTC node --experimental-vm-modules node_modules/jest/bin/jest.js --coverage" },
      {
        name: "jest",
        options: [],
        variables: [
          ["TZ", "UTC"],
          ["NODE_OPTIONS", "--experimental-vm-modules"],
        ],
      },
    ],
    [{ test: "xo && ava --serial && tsd" }, { name: "ava", options: ["--serial"] }],
    [{ test: "jest -w 1" }, { name: "jest", options: ["--runInBand"] }],
    [{ test: "jest --maxWorkers=12" }, { name: "jest", options: [] }],
    [{ test: "node --import tsx --test test/*.ts" }, { name: "node:test", options: ["--import", "tsx"] }],
    [
      { pretest: "npm run build", build: "tsc", test: "vitest run" },
      { name: "vitest", build: true },
    ],
  ])("reads the scripts %j", (scripts, expected) => {
    expect(detect("test/a.js", { "package.json": manifest(scripts) })).toMatchObject([expected])
  })

  test.each([
    ["pyproject.toml", `[tool.pytest.ini_options]\nmarkers = ["use -m 'fast'"]\naddopts = "-x -m 'not slow' --cov=a"`],
    ["pyproject.toml", '[tool.pytest]\naddopts = ["-n", "auto", "-m", "not slow"]'],
    [
      "tox.ini",
      '[pytest]\r\naddopts =\r\n  --cov\r\n  # -k old\r\n  -m "not slow"\r\n[testenv]\r\ncommands = python -m pytest',
    ],
  ])("keeps what pytest's settings leave out, from %s", (name, text) => {
    expect(detect("tests/test_a.py", { [name]: text })).toMatchObject([{ name: "pytest", options: ["-m", "not slow"] }])
  })

  test("a test's own imports and its nearest package come first", () => {
    const files = { "package.json": manifest({ test: "jest" }), "pkg/package.json": manifest({}, { vitest: "3" }) }
    expect(detect("pkg/a.test.ts", { ...files, "pkg/a.test.ts": 'import "vitest"' })).toMatchObject([
      { name: "vitest", folder: "pkg" },
    ])
    expect(detect("a.test.js", { "package.json": manifest({ test: "tape" }) })).toEqual([])
    expect(detect("x/a_test.go", { "go.mod": "" })).toMatchObject([{ name: "go test", folder: "." }])
    expect(detect("x/tests/a.rs", { "Cargo.toml": "", "x/Cargo.toml": "" })).toMatchObject([
      { name: "cargo test", folder: "x" },
    ])
  })
})

test("only tests that behave alike on every repeat are expected", () => {
  const runs = fc.array(fc.constantFrom("pass", "fail", "skip"), { minLength: 2, maxLength: 3 })
  const results = (statuses) => statuses.map((status) => new Map([["t", status]]))
  fc.assert(
    fc.property(runs, runs, (broken, fixed) => {
      const { failToPass, passToPass } = expectTests(results(broken), results(fixed))
      const always = (statuses) => statuses.every((status) => status === "pass")
      expect(failToPass.length === 1).toBe(always(fixed) && !broken.includes("pass"))
      expect(passToPass.length === 1).toBe(always(fixed) && always(broken))
    }),
  )
})

describe("prompts", () => {
  const patch = (path, before, after) =>
    splitPatch(createTwoFilesPatch(before ? `a/${path}` : "/dev/null", `b/${path}`, before, after))
  const sources = (before, after, tests, path = "src/lib.js") => ({
    change: { fix: patch(path, before, after), tests: patch("test/lib.test.js", "", tests) },
    before: {
      files: new Map([[path, before]]),
      names: namesIn(`${before} export const function return throw new Error if`),
    },
  })

  test("list the new files, names and texts that the tests use, and no internals", () => {
    const { change, before } = sources(
      "",
      "export function parseSize(text, options) {\n  const unitTable = {}\n  if (options.lenient) return 0\n  throw new Error(`Unknown unit in ${text}`)\n}\n",
      'import { parseSize } from "../src/size.js"\nconst text = "3 q"\nexpect(() => parseSize(text, { lenient: false })).toThrow(/Unknown unit/)\n',
      "src/size.js",
    )
    expect(neededNames(change, before).map(({ value }) => value)).toEqual([
      "src/size.js",
      "parseSize",
      "lenient",
      "Unknown unit",
    ])
  })

  test("do not list a test's own parameter that shares a name with the fix", () => {
    const { change, before } = sources(
      "def page(): pass\n",
      "def page(width):\n    less_env = width\n",
      "def test_page(less_env, width):\n    assert page(width=width) == less_env\n",
    )
    expect(neededNames(change, before).map(({ value }) => value)).toEqual(["width"])
  })

  test("leave out a change whose tests need many names", () => {
    const names = Array.from({ length: 9 }, (_, index) => `make${index}`)
    const { change, before } = sources(
      "x\n",
      names.map((name) => `export const ${name} = 1\n`).join(""),
      `${names.join("()\n")}()\n`,
    )
    expect(needsFault(change, before).cause).toBe("needs_names")
  })

  const rounding = sources(
    "const tax = (price) => price * rate\n",
    "const wholeCents = (amount) => Math.round(amount * 100) / 100\nconst tax = (price) => wholeCents(price * rate)\n",
    "expect(tax(1.11)).toBe(0.22)\n",
  )
  test.each([
    "Do Math.round(amount*100)/100 on it.",
    "Now wholeCents does it.",
    "Wrap the product in a helper.\n\nIt rounds.",
    "```js\nanything()\n```",
    "The fix is to round twice.\n\nThen all is well.",
    "Co-authored-by: x <x@example.com>",
    "https://example.com/o/r/pull/7",
  ])("drop %j", (leak) => {
    const { prompt } = Either.getOrThrow(
      writePrompt({ ...rounding, messages: [`Tax shows fractions of a cent\r\n\r\n${leak}`], failing: [] }),
    )
    expect(prompt).toMatch(/\n\nTax shows fractions of a cent$/)
  })

  test("keep the old code and the tests' own examples, which describe the problem", () => {
    const message = "`tax(1.11)` gives 0.222, since `price * rate` is never rounded"
    expect(Either.getOrThrow(writePrompt({ ...rounding, messages: [message], failing: [] })).prompt).toContain(message)
    expect(Either.isLeft(writePrompt({ ...rounding, messages: ["wip"], failing: [] }))).toBe(true)
  })
})
