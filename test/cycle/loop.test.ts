import { setTimeout as sleep } from "node:timers/promises"
import { expect, test } from "vitest"
import { lab, rule, tasks } from "./lab.js"

test("from init through harvest, KEEP, a change of model and prune to deletion and restore, killed twice", async () => {
  const box = lab({ bare: true })
  const { cortex, json } = box
  expect((await cortex("init")).code).toBe(0)
  box.configure()
  box.commit({ ".claude/rules/cents.md": rule("Money is whole cents.") })

  // What /harvest has an agent do.
  for (const { check, file, id } of tasks) {
    box.write({ [file]: "fixed\n", CHANGELOG: "log\nentry\n" })
    expect(await json("task", "new", "--base", "HEAD", "--title", `Fix ${file}`)).toMatchObject({ id })
    box.write({ [`.evolve/tasks/${id}/prompt.txt`]: `Fix ${file}`, [`.evolve/tasks/${id}/check.sh`]: check })
    box.git("checkout", "--", "src", "CHANGELOG")
    await cortex("lesson", "left out the changelog", "add a line", "--task", id)
  }
  expect(await json("preflight")).toMatchObject({ valid: 3 })
  expect(await json("status")).toMatchObject({ tasks: 3, lessons: 3, tiers: { rule: 1 }, warnings: [] })

  expect((await box.killAfter(3, "evaluate", ["evolve"])).code).toBeNull()
  const paid = box.rows("evaluate")
  expect(await json("phase")).toMatchObject({ phase: "relaunch", candidate: "changelog" })
  const kept = await json("evolve")
  expect(kept).toMatchObject({ outcome: "KEEP", action: expect.stringContaining("not promoted") })
  expect(box.rows("evaluate").slice(0, paid.length)).toEqual(paid)
  expect(box.exists(".claude/rules/changelog.md")).toBe(false)

  expect(await json("evolve", "--promote")).toMatchObject({ outcome: "KEEP", action: "promoted" })
  expect(box.rows("evaluate")).toHaveLength(kept.score.rollouts)
  const promoted = box.read(".claude/rules/changelog.md")
  expect(box.read(".evolve/journal.md")).toMatch(
    new RegExp(
      `theme: +forgot the changelog[^]*0[12]: 0.00 -> 1.00[^]*cost: +${kept.score.rollouts} rollouts[^]*DECISION: +KEEP`,
    ),
  )
  expect(JSON.parse(box.read(".evolve/baseline.json"))).toMatchObject({
    model: "old",
    live_arm: "cand",
    live: { "01": 1, "02": 1, "03": 1 },
    failing: [],
  })

  box.configure({ baseline: { model: "new" } })
  expect(await json("status")).toMatchObject({ model_change: { changed: true }, last_cycle: { outcome: "KEEP" } })
  const plan = await json("prune", "plan")
  expect(plan).toMatchObject({ mode: "model-upgrade", max_items: null, estimate: { rollouts: 24, cost_usd: 0.24 } })
  expect(await cortex("prune", "run")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cortex prune approve"),
  })
  expect(box.rows("prune")).toEqual([])

  await cortex("prune", "approve")
  expect((await box.killAfter(5, "prune", ["prune", "run"])).code).toBeNull()
  expect(box.exists(".claude/rules/changelog.md")).toBe(true)
  expect(await json("prune", "run", "--detach", "--parallel", "2")).toHaveProperty("pid")
  expect(await json("phase")).toMatchObject({ phase: "prune" })
  while (box.read(".evolve/prune-plan.json").includes("pending")) await sleep(50)

  const done = await json("prune", "finish")
  expect(done.items).toMatchObject([
    { name: "cents", verdict: "REJECT", action: "kept" },
    { name: "changelog", verdict: "ACCEPT", action: "buried" },
  ])
  expect(done.actual.rollouts).toBe(box.rows("prune").length)
  expect(done.actual.rollouts).toBeLessThanOrEqual(plan.group.cap.rollouts)
  expect(new Set(box.rows("prune").map((row) => JSON.parse(row).seq)).size).toBe(done.actual.rollouts)
  expect([box.exists(".claude/rules/changelog.md"), box.exists(".claude/rules/cents.md")]).toEqual([false, true])
  expect(box.read(".evolve/graveyard/changelog/BURIED.md")).toMatch(/from: live\nkind: rule\nwhy: {2}ACCEPT/)
  expect(await json("status")).toMatchObject({ model_change: { changed: false } })

  await cortex("restore", "changelog")
  expect(box.read(".claude/rules/changelog.md")).toBe(promoted)
  expect(box.exists(".evolve/graveyard/changelog")).toBe(false)
}, 600_000)
