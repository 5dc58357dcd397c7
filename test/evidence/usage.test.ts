import { createServer } from "node:http"
import { join } from "node:path"
import { json } from "node:stream/consumers"
import { describe, expect, it, onTestFinished } from "vitest"
import { rule, skill } from "../agent/support.js"
import { mockApi, runAgent, shell, tool } from "../support/mockApi.js"
import { sandbox } from "../support/sandbox.js"
import { called, said, typed, writeSession, writeTask } from "./support.js"

const harness = {
  ".claude/skills/migrations/SKILL.md": skill("For migrations", "Number them."),
  ".claude/skills/unused/SKILL.md": skill("Never used", "x", "docker/**"),
  ".claude/rules/billing.md": rule("Cents.", "billing/**"),
  "billing/tax.js": "1\n",
}

const byName = ({ items }) => Object.fromEntries(items.map((item) => [item.name, item]))

describe("usage", () => {
  it("counts this repository's recent sessions, and names what it skips", async () => {
    const box = sandbox({ name: "shop" })
    box.commit(harness)
    writeTask(box, "01")
    box.write({ ".evolve/tasks/02/task.yaml": "id: 02\n" })
    const worktree = join(box.folder, "feature")
    box.git("worktree", "add", "-q", worktree)
    const migrate = [called("Skill", { skill: "migrations" }), called("Write", { file_path: "db/migrations/1.sql" })]
    const read = (file_path, result) => called("Read", { file_path }, result)
    writeSession(box, "a", [
      typed("Migrate."),
      ...migrate,
      "{ torn",
      { type: "from-the-future" },
      typed("<command-name>/migrations</command-name>"),
      typed("See @billing/tax.js"),
      read(join(box.root, "billing/tax.js"), { output: '"is_error":true'.repeat(200) }),
      read("billing/none.js", { failed: true, output: "No such file. ".repeat(200) }),
      called("Skill", { skill: "unused" }, { failed: true }),
    ])
    writeSession(
      box,
      "a/subagents/agent-1",
      migrate.flat().map((record) => ({ ...record, isSidechain: true })),
      { id: "a" },
    )
    writeSession(box, "b", [typed("Migrate."), ...migrate], { cwd: worktree })
    writeSession(box, "old", [typed("Migrate."), ...migrate], { at: Date.now() - 40 * 86_400_000 })
    writeSession(box, "other", [typed("Migrate."), ...migrate], { cwd: `${box.root}-two` })

    const result = await box.json("usage")
    expect(result).toMatchObject({ sessions: 2, skipped_records: { unknown: 1, malformed: 1 } })
    expect(result.problems).toEqual([expect.stringContaining("tasks/02"), expect.stringMatching(/a\.jsonl.*line 6/)])
    expect(byName(result)).toMatchObject({
      migrations: {
        sessions: 2,
        uses: 4,
        tasks: ["01"],
        hints: ["narrowing candidate: 100% of its use is in db/migrations/"],
      },
      billing: {
        sessions: 1,
        uses: 2,
        top_folder: { folder: "billing/" },
        hints: [expect.stringContaining("used, but no task")],
      },
      unused: { uses: 0, last_use: null, hints: [expect.stringContaining("no use, no task")] },
    })
    const { stdout } = await box.cortex("usage", "--days", "60")
    expect(stdout).toMatch(/3 sessions[^]*migrations +3 +5/)
    expect(await box.json("harness", "transcripts")).toHaveLength(4)
  })

  it("reads what the real CLIs wrote", async () => {
    const box = sandbox()
    box.commit({ ...harness, ".agents/skills/finish/SKILL.md": skill("To finish", "x") })
    const api = await mockApi(({ agent }) =>
      agent === "claude"
        ? [shell("cat billing/tax.js"), tool("Skill", { skill: "migrations" })]
        : [shell("cat .agents/skills/finish/SKILL.md")],
    )
    api.connect(box)
    await runAgent(box, ["claude", "-p", "Go.", "--allowedTools", "Bash"])
    await runAgent(box, ["codex", "exec", "--sandbox", "workspace-write", "Go."])
    expect(byName(await box.json("usage"))).toMatchObject({
      billing: { uses: 1 },
      migrations: { uses: 1 },
      unused: { uses: 0 },
    })
    box.configure({ agent: { name: "codex" } })
    expect(await box.json("usage")).toMatchObject({ sessions: 2, problems: [], items: [{ name: "finish", uses: 1 }] })
  })
})

describe("themes", () => {
  const withLessons = (options) => {
    const box = sandbox(options)
    box.commit(harness)
    writeTask(box, "01", { area: "billing" })
    writeTask(box, "02", { area: "billing migrations" })
    writeTask(box, "03", { area: "billing", prompt: "The HELD task.", more: "holdout: true\n" })
    const lessons = [
      "task 01 | used floats | use cents",
      "task 1 | rounded | use cents",
      "task 02 | used floats | cents",
      "task 03 | HELD | HELD",
      "no task | guessed | Run the tests!",
      "no task | assumed | run the tests",
      "no task | was slow | be quick",
    ]
    box.write({ ".evolve/lessons.md": `${lessons.map((line) => `2026-09-01 | ${line}\n`).join("")}not a lesson\n` })
    return box
  }

  it("groups lessons by area without a key, leaving holdout tasks out", async () => {
    const box = withLessons()
    const result = await box.json("themes")
    expect(result).toMatchObject({ source: "areas", lessons: 6, holdout_lessons: 1, ungrouped_lessons: 1 })
    expect(result.themes.map(({ theme, count, clears, tasks }) => [theme, count, clears, tasks])).toEqual([
      ["billing", 3, true, ["01", "02"]],
      ['"run the tests"', 2, false, []],
      ["migrations", 1, false, ["02"]],
    ])
    expect((await box.cortex("themes")).stdout).toMatch(/source: areas \(jev off\)[^]*lessons.md line 8/)
  })

  it("takes a census with the judge, which sees no holdout and no secret, and falls back when it fails", async () => {
    const states = []
    let status = 200
    const server = createServer(async (request, response) => {
      const { state } = await json(request)
      states.push(state)
      const theme = {
        type: "choice",
        choice: state.includes("cents") ? "billing" : "new",
        confidence: 0.9,
        probabilities: {},
      }
      response
        .writeHead(status)
        .end(JSON.stringify({ model: "stub", answers: { theme }, usage: { input_tokens: 1, output_tokens: 1 } }))
    })
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening))
    onTestFinished(() => void server.close())
    const box = withLessons({
      env: { JEV_API_KEY: "dummy-judge-key", JEV_BASE_URL: `http://127.0.0.1:${server.address().port}` },
    })
    box.configure({ jev: { enabled: true } })
    writeSession(box, "a", [typed("Add tax."), said("Added."), typed("No, cents. password=PRIVATE-123456789")])
    writeSession(box, "b", [typed("The HELD task."), said("Done."), typed("No, HELD in cents.")])

    const result = await box.json("themes")
    expect(result).toMatchObject({ source: "census", model: "stub", transcript_chunks: 1 })
    expect(result.themes).toMatchObject([
      { theme: "billing", lessons: 3, transcripts: 1, clears: true },
      { theme: "new", count: 3, clears: false },
    ])
    expect(states.join()).not.toMatch(/HELD|PRIVATE/)
    status = 500
    expect(await box.json("themes")).toMatchObject({ source: "areas", reason: expect.stringContaining("500") })
  })
})
