import { expect, test } from "vitest"
import { lab, rule } from "./lab.js"

const lessons = (mistake) => ({ ".evolve/lessons.md": `2026-09-01 | task 01 | ${mistake} | do better\n`.repeat(3) })

test("a cycle without a recurring theme costs no rollout, and the barren limit stops the next", async () => {
  const box = lab()
  expect(await box.json("evolve")).toMatchObject({ outcome: "BARREN", action: expect.stringContaining("fewer than 3") })
  box.write(lessons("ANSWER-PROSE"))
  expect(await box.json("evolve")).toMatchObject({ error: { _tag: "DraftFailed" } })
  box.write(lessons("ANSWER-RARE"))
  expect(await box.cortex("evolve")).toMatchObject({ code: 2, stdout: expect.stringContaining("does not recur") })
  expect(await box.json("evolve")).toMatchObject({ outcome: "STOPPED" })
  expect(JSON.parse(box.read(".evolve/state.json"))).toMatchObject({ cycles: 2 })
  expect(box.rows("")).toEqual([])
})

test("the drafter sees no holdout, check or fix; a faulty draft is repaired; a KILL is buried and journaled", async () => {
  const box = lab()
  box.write({
    ".claude/rules/cents.md": rule("Use cents."),
    ".evolve/lessons.md": `${lessons("ANSWER-UNREACHABLE")[".evolve/lessons.md"]}2026-09-02 | task 2 | SECRET lesson | x\n`,
    ".evolve/tasks/02/task.yaml": `base_sha: ${box.base}\nholdout: true\n`,
    ".evolve/tasks/02/prompt.txt": "Fix src/b, a SECRET request",
  })
  expect(await box.json("evolve", "--promote")).toMatchObject({
    outcome: "KILL",
    candidate: "polite",
    action: "buried",
  })
  expect(box.read(".evolve/graveyard/polite/RULE.md")).toBe(rule("Be polite."))
  expect(box.read(".evolve/journal.md")).toMatch(/## \S+ {2}polite\ntheme: +tone[^]*DECISION: +KILL/)
  expect(await box.json("evolve")).toMatchObject({
    error: { message: expect.stringContaining("repeats the buried polite") },
  })
})
