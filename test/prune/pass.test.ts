import { expect, test } from "vitest"
import { answering, jevStub } from "../judge/jevStub.js"
import { lab, rule, skill } from "../cycle/lab.js"

const refused = (message) => ({ error: { message: expect.stringContaining(message) } })

test("one by one: nothing before approval, claims are checked, and only ACCEPT removes", async () => {
  const box = lab()
  const { cortex, json } = box
  box.configure({ prune: { max_items: 3 }, measurement: { k: { confirm: 2 }, max_runs_per_cycle: 6 } })
  const only = (path, body) => `---\npaths: ["${path}"]\n---\n${body}\n`
  box.write({
    ".claude/rules/cents.md": only("src/c", "Use cents."),
    ".claude/rules/tone.md": only("src/c", "Be polite."),
    ".claude/rules/docs.md": only("docs/**", "Wrap lines."),
    ".claude/skills/wide/SKILL.md": skill("wide", "Think."),
  })
  expect(await json("prune", "plan", "--items", "cents tone docs wide")).toMatchObject(refused("at most 3"))
  expect(await json("prune", "plan", "--items", "wide docs")).toMatchObject({
    items: [{ state: "blocked" }, { state: "skipped" }],
    estimate: { rollouts: 0 },
    group: { expected: { rollouts: expect.toSatisfy((rollouts) => rollouts > 0) } },
  })
  expect(await json("prune", "plan", "--items", "cents tone", "--why", "tone=a=b", "--why", "cents=old")).toMatchObject(
    {
      items: [{ tasks: ["03"], why: "old" }, { why: "a=b" }],
      estimate: { rollouts: 8, tokens: 1_200_000, cost_usd: null },
    },
  )
  expect((await cortex("prune", "status")).stdout).toContain("(`cortex prune next`) are cheaper here, but prove less")
  expect((await cortex("prune", "next")).code).toBe(1)
  expect((await cortex("prune", "approve", "--yes")).code).toBe(2)
  expect((await json("prune", "approve")).next).toContain("`cortex prune next`")
  expect(await json("prune", "finish")).toMatchObject(refused("Not yet decided"))

  expect((await json("prune", "next")).command).toBe("cortex sweep --replace cents --tasks 03 --phase confirm --k 2")
  await box.sweep("--replace", "cents", "--tasks", "03")
  expect(await json("prune", "record", "cents", "ACCEPT")).toMatchObject(refused("REJECT"))
  expect(await json("bury", "cents", "--from", "live")).toMatchObject(refused("REJECT"))
  expect(await json("prune", "record", "cents")).toMatchObject({ verdict: "REJECT" })

  await box.sweep("--replace", "tone", "--tasks", "03")
  expect(await json("prune", "next")).toMatchObject({ step: "decide", command: "cortex bury tone --from live" })
  await cortex("bury", "tone", "--from", "live")
  expect(await json("prune", "record", "tone", "ACCEPT")).toMatchObject({ verdict: "ACCEPT" })
  expect((await cortex("prune", "next")).code).toBe(3)
  expect(await json("prune", "finish")).toMatchObject({ status: "done", actual: { rollouts: 8, cost_usd_total: 0.08 } })
  expect(box.read(".evolve/journal.md").match(/^action:.*/gm)).toEqual(["action:     kept", "action:     buried tone"])
})

test("a swap is carried out whole, once", async () => {
  const box = lab()
  const { json } = box
  box.write({
    ".claude/skills/cents/SKILL.md": skill("cents", "Use cents."),
    ".claude/rules/tone.md": rule("Be polite."),
    ".evolve/candidate/merged/RULE.md": rule("Be brief."),
  })
  await box.sweep("--candidate", "merged", "--replace", "cents tone", "--tasks", "03")
  expect(await json("phase")).toMatchObject({ phase: "prune" })
  expect(await json("promote", "merged")).toMatchObject(refused("REJECT"))
  expect(await json("prune", "swap", "merged")).toMatchObject({ promoted: null, buried: [{ from: "candidate" }] })

  box.write({ ".evolve/candidate/cents/RULE.md": rule("Use cents, politely.") })
  await box.sweep("--candidate", "cents", "--replace", "cents tone", "--tasks", "03")
  expect(await json("bury", "tone", "--from", "live")).toMatchObject({
    promoted: { location: ".claude/rules/cents.md" },
    buried: [{ name: "cents" }, { name: "tone" }],
  })
  expect(await json("promote", "cents")).toMatchObject({ promoted: null, buried: [] })
  await box.cortex("bury", "cents", "--from", "live")
  expect(box.read(".claude/rules/cents.md")).toBe(rule("Use cents, politely."))
  expect(box.exists(".claude/skills/cents")).toBe(false)
})

test("the judge sorts a plan only while it is on and has scored every item", async () => {
  const box = lab()
  box.write({ ".claude/rules/a.md": rule("First."), ".claude/rules/b.md": rule("Second.") })
  const stub = await jevStub((request) => answering(request, () => ({ score: request.state.name === "b" ? 4 : 1 })))
  const order = async (env, ...args) =>
    JSON.parse((await box.launch(["prune", ...args, "--json"], { env }).ended).stdout).items.map(({ name }) => name)
  expect(await order(stub.env, "plan")).toEqual(["b", "a"])
  expect(await order({}, "status")).toEqual(["a", "b"])
  stub.reply = (request) => answering(request, () => ({ score: request.state.name === "b" ? 4 : "nonsense" }))
  expect(await order(stub.env, "plan")).toEqual(["a", "b"])
})
