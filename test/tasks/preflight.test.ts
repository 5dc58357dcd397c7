import { renameSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { conclude } from "../../src/domain/preflight/Finding.js"
import { firstTrial, trialAlone } from "../../src/services/preflight/trials.js"
import { sandbox } from "../support/sandbox.js"

const project = (settings = {}) => {
  const box = sandbox({ name: "my répo" })
  box.configure(settings)
  const base = box.commit({ ".gitignore": ".evolve\n", "value.txt": "broken\n" })
  box.commit({ "value.txt": "fixed\n", "tests/own.sh": "exit 0\n" })
  const patch = `${box.git("diff", "HEAD~", "HEAD")}\n`
  const task = (id, check, files = {}) =>
    box.write(
      Object.fromEntries(
        Object.entries({
          "task.yaml": `id: ${id}\nbase_sha: ${base}\n`,
          "prompt.txt": "Fix it.",
          "fix.patch": patch,
          "check.sh": check,
          ...files,
        }).map(([name, text]) => [`.evolve/tasks/${id}/${name}`, text]),
      ),
    )
  return { ...box, task }
}
const sound = "grep -q fixed value.txt"

test("keeps sound tasks, quarantines those that measure nothing, and leaves those that cannot run here", async () => {
  const box = project()
  box.task("01", sound)
  box.task("02", "true")
  box.task("03", "echo still wrong; false")
  box.task("04", "test -f tests/own.sh")
  box.task("05", sound, { "fix.patch": "--- a/value.txt\n+++ b/value.txt\n@@ -1 +1 @@\n-other\n+fixed\n" })
  box.task("06", "")
  box.task("07", "no-such-test-runner")
  box.task("08", sound, { "precondition.sh": "false" })
  box.task("09", sound, { "task.yaml": "base_sha: 1234567\n" })
  const { code, stdout } = await box.cortex("preflight", "--json")
  expect(JSON.parse(stdout).tasks.map(({ verdict, cause }) => `${verdict} ${cause}`)).toEqual([
    "ok ",
    "invalid passes_when_broken",
    "invalid fails_when_fixed",
    "invalid needs_own_tests",
    "invalid patch_rejected",
    "invalid malformed",
    "skipped cannot_run",
    "skipped not_ready",
    "skipped missing_commit",
  ])
  expect(code).toBe(3)
  expect(box.read(".evolve/tasks/_broken/03/QUARANTINED.txt")).toContain("still wrong")
  expect(box.read(".evolve/runs/preflight.log").trim().split("\n")).toHaveLength(9)
  expect((await box.json("task", "list")).tasks.map(({ id, health }) => `${id} ${health}`)).toEqual([
    "01 ok",
    ...["07", "08", "09"].map((id) => `${id} unproven`),
    ...["02", "03", "04", "05", "06"].map((id) => `${id} quarantined`),
  ])

  box.write({ ".evolve/tasks/_broken/02/check.sh": `${sound}\r\n` })
  renameSync(join(box.root, ".evolve/tasks/_broken/02"), join(box.root, ".evolve/tasks/02"))
  const again = await box.json("preflight", "--tasks", "1 2")
  expect(again.tasks.map(({ verdict, remembered }) => [verdict, remembered])).toEqual([
    ["ok", true],
    ["ok", false],
  ])
  expect(box.exists(".evolve/tasks/02/QUARANTINED.txt")).toBe(false)
})

test("a check that binds a fixed port is marked exclusive, and too few tasks exit 2", async () => {
  const box = project()
  const port = 20_000 + (process.pid % 10_000)
  const listen = `require("net").createServer().listen(${port}, "127.0.0.1", () => setTimeout(process.exit, 1500))`
  box.task("01", `${sound} && node -e '${listen}'`)
  const { code, stdout } = await box.cortex("preflight")
  expect(stdout).toMatch(/01 +fail +pass +ok \(exclusive/)
  expect(stdout).toContain("valid=1 quarantined=0 skipped=0")
  expect(code).toBe(2)
  expect(box.read(".evolve/tasks/01/task.yaml")).toMatch(/^exclusive: true$/m)
  expect((await box.json("preflight")).tasks).toMatchObject([{ remembered: true, exclusive: true }])
})

test("a check that fails every third time is flaky, not exclusive", () => {
  let fixedRuns = 0
  const run = (state) =>
    Effect.sync(() => ({ state, output: "", outcome: state === "fixed" && ++fixedRuns % 3 !== 0 ? "pass" : "fail" }))
  const states = ["broken", "fixed"]
  const first = Effect.runSync(firstTrial(run, states, true))
  expect(Effect.runSync(trialAlone(run, states, first.finding))).toMatchObject({ verdict: "invalid", cause: "flaky" })
})

test.each([
  ["cannot_run", "pass", "ok", ""],
  ["timeout", "pass", "invalid", "hangs"],
  ["timeout", "timeout", "skipped", "timeout"],
  ["cannot_run", "cannot_run", "skipped", "cannot_run"],
])("broken %s and fixed %s is %s", (broken, fixed, verdict, cause) => {
  const runs = Object.entries({ broken, fixed }).map(([state, outcome]) => ({ state, outcome, output: "" }))
  expect(conclude(runs)).toMatchObject({ verdict, cause })
})
