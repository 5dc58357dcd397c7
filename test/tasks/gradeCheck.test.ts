import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { textFile } from "../../src/domain/files/Bundle.js"
import { expectationsFile } from "../../src/domain/tasks/Expectations.js"
import { gradeCheck, testCommandsOf } from "../../src/domain/tasks/gradeCheck.js"
import { parseReport } from "../../src/domain/tasks/testReport.js"

const plain = (script, ...files) => ({ id: "01", files: [textFile("check.sh", script), ...files] })
const mined = (fail_to_pass, pass_to_pass = []) =>
  plain(
    "run > $CORTEX_REPORT",
    expectationsFile({ runner: "mocha", test_commands: ["npm test"], files: [], fail_to_pass, pass_to_pass }),
  )
const reportOf = (entries) => entries.map(([id, status]) => JSON.stringify({ id, status })).join("\n")

test("a plain task is graded by its exit status, even with a tests.json of its own", () => {
  const task = plain("node run.js tests.json", textFile("tests.json", "[1, 2]"))
  expect([0, 1, null].map((exitCode) => gradeCheck(task, { exitCode, report: null }).pass)).toEqual([
    true,
    false,
    false,
  ])
})

test("a mined task passes exactly when each expected test is seen to pass, whatever the exit status", () => {
  const status = fc.constantFrom("pass", "pass", "pass", "fail", "skip", "absent")
  fc.assert(
    fc.property(fc.array(status, { minLength: 1, maxLength: 4 }), fc.constantFrom(0, 1), (statuses, exitCode) => {
      const ids = statuses.map((_, index) => `test ${index}`)
      const seen = ids.map((id, index) => [id, statuses[index]]).filter(([, status]) => status !== "absent")
      const report = reportOf([...seen, ["unrelated", "fail"]])
      const { pass } = gradeCheck(mined(ids.slice(0, 1), ids.slice(1)), { exitCode, report })
      expect(pass).toBe(statuses.every((status) => status === "pass"))
    }),
  )
})

test("no report, no expected test, a damaged tests.json and a failing namesake never pass", () => {
  const reason = (task, report) => gradeCheck(task, { exitCode: 0, report }).reason
  expect(reason(mined(["a"]), null)).toBe("the runner reported no tests")
  expect(reason(mined([]), reportOf([["a", "pass"]]))).toBe("tests.json expects no test")
  expect(reason(plain("$CORTEX_REPORT", textFile("tests.json", "{")), "")).toContain("is not JSON")
  expect(
    reason(
      mined(["a"]),
      reportOf([
        ["a", "fail"],
        ["a", "pass"],
      ]),
    ),
  ).toContain('"a" failed')
})

const jestJson = JSON.stringify({
  testResults: [
    {
      name: "/any/where/test/a.test.js",
      assertionResults: [{ ancestorTitles: ["", "add"], title: "sums", status: "passed" }],
    },
    { name: "/any/where/x/test/a.test.js", assertionResults: [{ ancestorTitles: [], title: "b", status: "pending" }] },
  ],
})

test.each([
  ["jest", jestJson, { "test/a.test.js > add > sums": "pass", "x/test/a.test.js > b": "skip" }],
  [
    "go test",
    '{"Action":"run","Package":"m","Test":"TestA"}\n{"Action":"fail","Package":"m","Test":"TestA/x"}\n{"Action":"pass","Package":"m"}',
    { "m > TestA/x": "fail" },
  ],
  [
    "cargo test",
    "ok a::b\nfailed c\nignored: too slow d\nfailed: test did not panic e\n",
    { "a::b": "pass", c: "fail", d: "skip", e: "fail" },
  ],
  [
    "command",
    '<?xml version="1.0"?><testsuites><testsuite><testcase classname="A" name="x &amp; y"/><testsuite><testcase name="z"><failure/></testcase></testsuite></testsuite></testsuites>',
    { "A > x & y": "pass", z: "fail" },
  ],
  ["command", "TAP version 13\nok 1 - a\nnot ok 2 b\nok 3 - c # SKIP later\n", { a: "pass", b: "fail", c: "skip" }],
  ["command", "ok  \texample.com/m\t0.01s\n", {}],
])("reads the report of %s", (runner, report, expected) => {
  expect(Object.fromEntries(parseReport(runner, report, ["test/a.test.js", "x/test/a.test.js"]))).toEqual(expected)
})

test("test commands name no hidden file", () => {
  const script = 'cp "$(dirname "$0")/secret.py" tests/\n# npm test\npython3 -m pytest -q tests/secret.py::test_x'
  expect(testCommandsOf(plain(script))).toEqual(["python3 -m pytest"])
  expect(testCommandsOf(plain("npx vitest run test/hidden.test.ts"))).toEqual(["npx vitest", "npm test"])
  expect(testCommandsOf(plain("grep -q java notes.txt"))).toEqual([])
})
