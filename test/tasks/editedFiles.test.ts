// Files as editors save them and as people paste them.
import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { textFile } from "../../src/domain/files/Bundle.js"
import { parseJson } from "../../src/domain/files/json.js"
import { parseYaml } from "../../src/domain/files/yaml.js"
import { fromHarbor } from "../../src/domain/interchange/fromHarbor.js"
import { gradeReport } from "../../src/domain/tasks/gradeReport.js"

const harbor = (toml) =>
  fromHarbor([
    textFile("task.toml", toml),
    textFile("tests/test.sh", "true"),
    textFile("solution/fix.patch", "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-a\n+b\n"),
  ])
const parsers = { json: (text) => parseJson("f", text), yaml: (text) => parseYaml("f", text), toml: harbor }

test.each([
  ["yaml", "```yaml\na: 1\n```\n", "line 1 is a Markdown fence"],
  ["yaml", "a:\n  b:\u00a01\n  c: 2\n", "line 2 has a no-break space"],
  ["toml", "```toml\na = 1\n```\n", "line 1 is a Markdown fence"],
  ["toml", "a = 1\nb =\u00a02\n", "line 2 has a no-break space"],
  ["toml", "a = 1\nb = two\n", "at line 2"],
  ["toml", "", "no metadata.base_commit"],
  ["json", "```json\n{}\n```\n", "line 1 is a Markdown fence"],
  ["json", '{\n"a": "http://b,]",\n"c": 1,\n}', "line 3: JSON allows no comma"],
  ["json", "{\n// why\n}", "line 2: JSON allows no comments"],
  ["json", "\n", "is empty"],
])("a refusal of %s %j names the cause", (format, text, cause) => {
  const refusal = Either.getOrThrow(Either.flip(parsers[format](text)))
  expect(refusal.message ?? refusal).toContain(cause)
})

test.each(["\n", "\r\n", "\r"])("task.toml may end its lines in %j", (end) => {
  expect(Either.getOrThrow(harbor(`[metadata]${end}base_commit = "abc1234"${end}`)).baseSha).toBe("abc1234")
})

test("a test's name may compose its accents either way, unless both spellings are expected", () => {
  const [composed, decomposed] = ["NFC", "NFD"].map((form) => "café".normalize(form))
  const passes = (fail_to_pass, id) =>
    gradeReport({ runner: "mocha", files: [], fail_to_pass, pass_to_pass: [] }, JSON.stringify({ id, status: "pass" }))
      .pass
  expect([passes([composed], decomposed), passes([decomposed], composed)]).toEqual([true, true])
  expect(passes([composed, decomposed], composed)).toBe(false)
})
