import { join } from "node:path"
import { expect, test } from "vitest"
import { rule, task } from "../routing/support.js"
import { sandbox, writeFiles } from "../support/sandbox.js"
import { answering, jevStub, KEY } from "./jevStub.js"

const files = ["shop/billing/a.txt", "shop/cart/b.txt", "shop/cart/c.txt", "docs/d.txt"]

/** Only the first task is about billing, and only a rule that says HELP lets the agent solve it. */
const shop = (env) => {
  const box = sandbox({ env })
  const base = box.commit(Object.fromEntries(files.map((file) => [file, "broken\n"])))
  const agent = `read -r file; case $file in *billing*) grep -rqs HELP .claude || exit 0;; esac; echo fixed > $file`
  box.configure({ agent: { name: "command", command: ["sh", "-c", agent] }, environment: { setup: "none" } })
  for (const [index, file] of files.entries()) box.write(task(`0${index + 1}`, base, file, file))
  box.write({
    ".evolve/candidate/cents/RULE.md": rule(["shop/**"], "HELP"),
    ".evolve/lessons.md": "2027-01-01 | task 01 | used floats | keep cents\n",
  })
  return box
}

test("scope and the jev commands, off and on", async () => {
  const stub = await jevStub((request) =>
    request.path === "/v1/models"
      ? { body: { models: [{ name: "jev-latest", description: "Newest", release_date: "2026-09-01" }] } }
      : answering(request, () => ({ noul: request.raw.includes("billing") ? 0.9 : 0.1 })),
  )
  const box = shop({ ...stub.env, JEV_ENABLED: "0" })
  const said = async (...args) => {
    const { code, stdout } = await box.cortex(...args)
    return `${code} ${stdout}`
  }
  expect(await said("scope")).toMatch(/^0 .*3 of 4 tasks {2}\(01 02 03\)\n {2}relevance unavailable \(jev disabled\)/s)
  expect(await said("jev", "tier", "floats")).toMatch(/^3 /)
  expect(await said("jev", "harvest")).toMatch(/^4 /)
  expect(await said("jev", "doctor")).toMatch(/^0 .*off, though environment holds a key/)
  expect(stub.requests).toEqual([])

  box.env.JEV_ENABLED = "1"
  expect(await said("scope", "--candidate", "cents")).toMatch(/33% +<- below floor 0.35.*paths: "shop\/billing\/\*\*"/s)
  expect(await said("jev", "doctor")).toMatch(/^0 jev +jev-stub answered/)
  expect(await said("jev", "models")).toContain("jev-latest (in use)")
  expect(await said("jev", "tier", "floats", "--tasks", "01")).toMatch(/^0 tier: rule/)
  expect(stub.requests.at(-1).state).toEqual({ problem: "floats", files_edited: [files[0]], files_created: [] })
  box.env.JEV_CONFIDENCE_FLOOR = "0.95"
  expect(await said("jev", "tier", "floats")).toMatch(/^3 .*below the floor/)

  expect(await said("jev", "harvest")).toMatch(/^3 nothing to harvest/)
  const typed = { type: "user", message: { role: "user", content: "No, billing uses cents." } }
  writeFiles(box.home, { "session.jsonl": `${JSON.stringify(typed)}\n` })
  const stdin = JSON.stringify({ transcript_path: join(box.home, "session.jsonl") })
  expect((await box.launch(["jev", "harvest"], { stdin }).ended).code).toBe(0)
  expect(stub.requests.at(-1).state).toEqual({ changed_files: [], user_messages: ["No, billing uses cents."] })

  const { sites } = await box.json("jev", "status")
  expect(sites.map(({ site, answered }) => `${site} ${answered}`)).toEqual([
    "doctor 1",
    "harvest 2",
    "scope 3",
    "tier 2",
  ])
  const config = await said("jev", "config")
  expect(config).toMatch(/jev.confidence_floor +environment +0.95/)
  expect(config).not.toContain(KEY)
})

test("verdicts are the same with the judge off, on, slow or talking nonsense", async () => {
  const modes = [
    ["jev disabled", { JEV_ENABLED: "0" }, () => ({})],
    [null, {}, (request) => answering(request, () => ({ noul: 0 }))],
    ["timeout", { JEV_TIMEOUT_S: "1" }, () => undefined],
    ["no usable answer", {}, (request) => answering(request, () => ({ noul: 7, choice: "KILL" }))],
  ]
  const outcomes = []
  for (const [reason, env, reply] of modes) {
    const stub = await jevStub(reply)
    const box = shop({ ...stub.env, JEV_TIMEOUT_S: "120", ...env })
    expect((await box.json("scope")).items[0].unavailable).toBe(reason)
    expect((await box.json("themes")).source).toBe(reason === null ? "census" : "areas")

    const sweep = await box.json("sweep", "--candidate", "cents", "--tasks", "01 02", "--k", "2")
    box.write({ ".evolve/candidate/idle/RULE.md": rule(["shop/**"]) })
    const evaluation = await box.json("evaluate", "idle", "--tasks", "01", "--theme", "01")
    outcomes.push([sweep.verdict, sweep.gain, sweep.net, evaluation.verdict])
    // Neither experiment asked the judge anything.
    const asked = new Set(stub.requests.flatMap(({ questions }) => Object.keys(questions)))
    expect([...asked].filter((id) => id !== "relevant" && id !== "theme")).toEqual([])
  }
  expect(outcomes[0]).toEqual(["KEEP", expect.any(Number), expect.any(Number), "KILL"])
  expect(outcomes).toEqual(modes.map(() => outcomes[0]))
})
