import * as FastCheck from "effect/FastCheck"
import { stringify } from "yaml"
import { expect, test } from "vitest"
import { textFile } from "../../src/domain/files/Bundle.js"
import { listingRoom } from "../../src/domain/routing/budgets.js"
import { indexFiles } from "../../src/domain/routing/FileIndex.js"
import { escapeGlob, globMatcher, patternsOf } from "../../src/domain/routing/glob.js"
import { itemsOf, sourcesOf } from "../../src/domain/routing/Item.js"
import { itemFindings } from "../../src/domain/routing/itemFindings.js"
import { repairGlob } from "../../src/domain/routing/moves.js"
import { narrowerGlob } from "../../src/domain/routing/narrowing.js"
import { reachOf } from "../../src/domain/routing/reach.js"

const { array, assert, constantFrom, oneof, property, string } = FastCheck
const layout = { skills: ".claude/skills", rules: ".claude/rules", instructions: "CLAUDE.md" }
const skill = (text) => [textFile(".claude/skills/a/SKILL.md", text)]
const joined = (pieces, maxLength, glue = "") =>
  array(pieces, { minLength: 1, maxLength, size: "max" }).map((parts) => parts.join(glue))

const name = constantFrom("a", "b", "Ab", "a.ts", "b.PY", ".x", "é", "[id]", "a b", "!a", "#b")
const path = joined(name, 4, "/")
const glob = joined(
  oneof(name, constantFrom(..."/ / / * ** ? [ ] [a-c] [!a] { } , {a,b} \\ ! . ( + ^ $".split(" "))),
  6,
)
const headerPiece = constantFrom(
  "---\n",
  "---",
  "\n",
  "\n",
  "\r\n",
  "\t",
  "  ",
  "- ",
  ": ",
  "paths: ",
  "paths:\n",
  "description: ",
  "name: ",
  '"',
  "'",
  "[",
  "]",
  "{",
  "}",
  "*a",
  "&a ",
  "!",
  "!!binary ",
  "|",
  ">",
  "#",
  "? ",
  "**/*.ts",
  "__proto__: ",
  "\0",
)

test("any text gives an item, and findings on lines that exist", () => {
  const text = joined(oneof({ arbitrary: headerPiece, weight: 6 }, string()), 25).map(
    (header) => `---\n${header}\n---\nBody`,
  )
  assert(
    property(text, (text) => {
      const [source] = sourcesOf(skill(text), layout)
      expect(source.item.tier).toBe(source.item.paths.length === 0 ? "always" : "gated")
      for (const { line } of itemFindings(source)) expect(text.split("\n")[line - 1]).toBeDefined()
      globMatcher(source.item.paths)("a/b.ts")
    }),
    { numRuns: 2000 },
  )
})

test("valid YAML is read back exactly, with any line ends and a byte-order mark", () => {
  const description = string({ minLength: 1 }).filter((text) => text.trim() !== "" && !text.includes("---"))
  assert(
    property(description, array(path, { minLength: 1 }), (description, paths) => {
      const text = `---\n${stringify({ name: "a", description, paths })}---\nBody\n`
      const [source] = sourcesOf(skill(text), layout)
      expect(source.item).toMatchObject({ description: description.trim(), paths })
      expect(source.document.faults).toEqual([])
      expect(itemsOf(skill(`\ufeff${text.replaceAll("\n", "\r\n")}`), layout)).toEqual([source.item])
    }),
  )
})

test.each([
  ["lone carriage returns", Buffer.from('---\rpaths: "a/**"\r---\rBody')],
  ["UTF-16", Buffer.from('\ufeff---\npaths: "a/**"\n---\nBody', "utf16le")],
])("a file with %s is named as unreadable", (_, content) => {
  const findings = sourcesOf([{ path: ".claude/rules/a.md", content }], layout).flatMap(itemFindings)
  expect(findings.map(({ code }) => code)).toEqual(["header-unreadable"])
})

test("headers and globs that multiply stay small", () => {
  const [{ item }] = sourcesOf(skill('---\npaths: &a ["x", *a, *a]\n---\n'), layout)
  expect(item.paths.length).toBeLessThan(100)
  expect(itemsOf(skill(`---\npaths: ${"[".repeat(50_000)}\n---\n`), layout)).toHaveLength(1)
  expect(patternsOf(["{a,b}".repeat(40)])).toHaveLength(1)
  expect(globMatcher([`${"*a".repeat(40)}b`])("a".repeat(200))).toBe(false)
})

test("the index answers as trying every file would", () => {
  assert(
    property(array(path, { maxLength: 12 }), glob, (files, glob) => {
      expect(indexFiles(files).matches(glob)).toBe(patternsOf([glob]).some((one) => files.some(globMatcher([one]))))
    }),
    { numRuns: 3000 },
  )
})

test("an escaped path matches itself and all below it", () => {
  assert(property(path, path, (folder, rest) => globMatcher([`${escapeGlob(folder)}/**`])(`${folder}/${rest}`)))
})

test("a repair follows the majority of the files, through several renames", () => {
  const moves = [
    { commit: "c2", from: "lib/core/a.py", to: "app/[v1]/a.py" },
    { commit: "c1", from: "src/api/odd.py", to: "misc/odd.py" },
    { commit: "c1", from: "src/api/a.py", to: "lib/core/a.py" },
    { commit: "c1", from: "src/api/b.py", to: "lib/core/b.py" },
  ]
  const files = indexFiles(["app/[v1]/a.py", "misc/odd.py"])
  expect(repairGlob("src/api/**/*.py", moves, files)).toEqual({ glob: "app/\\[v1\\]/**/*.py", commit: "c2" })
  expect(repairGlob("api/", moves, files)?.glob).toBe("app/\\[v1\\]/**")
  expect(repairGlob("src/api/odd.py", moves, files)?.glob).toBe("misc/odd.py")
  expect(repairGlob("*.rb", moves, files)).toBeUndefined()
})

test("a task reaches an item through its fix or its prompt", () => {
  const [item] = itemsOf(skill('---\npaths: "src/api/**"\n---\n'), layout)
  const patch = (from, to) => [textFile("fix.patch", `--- ${from}\n+++ ${to}\n@@ -0,0 +1 @@\n+x\n`)]
  const elsewhere = patch("a/web/a.js", "b/web/a.js")
  expect(reachOf(item, { prompt: "", files: patch("a/src/api/a.py", "b/src/api/a.py") })).toBe("existing")
  expect(reachOf(item, { prompt: "", files: patch("/dev/null", "b/src/api/a.py") })).toBe("created")
  expect(reachOf(item, { prompt: "See @src/api/a.py.", files: elsewhere })).toBe("named")
  expect(reachOf(item, { prompt: "The api, at /src/api or ../x", files: elsewhere })).toBe("none")
  expect(reachOf(item, { prompt: "", files: [] })).toBe("unknown")
})

test("narrowing keeps every relevant task", () => {
  const relevant = [["shop/billing/tax/a.py", "shop/util.py"], ["shop/billing/b.py"]]
  expect(narrowerGlob(relevant, [["shop/cart.py"], ["shop/billing/c.py"]])).toEqual({
    glob: "shop/billing/**",
    spares: 1,
  })
  expect(narrowerGlob(relevant, [["shop/billing/c.py"]])).toBeNull()
  expect(narrowerGlob([], [["a/b"]])).toBeNull()
})

test.each([
  ["claude-haiku-4-5-20251001", 8000],
  ["claude-sonnet-4-20250514", 8000],
  ["claude-sonnet-4-6", 8000],
  ["claude-sonnet-4-5[1m]", 40_000],
  ["claude-opus-4-7", 30_000],
  ["", 30_000],
])("the listing of %j holds %i characters", (model, characters) => {
  expect(listingRoom(model, { CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: "1" })).toBe(characters)
})
