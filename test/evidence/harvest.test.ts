import { readdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { mockApi, runAgent, shell, tool } from "../support/mockApi.js"
import { sandbox } from "../support/sandbox.js"
import { called, edited, ran, said, typed, writeSession } from "./support.js"

const TOKEN = `ghp_${"a1".repeat(18)}`
const TEST = 'require("node:assert").equal(require("../total.js")(1, 2), 3)\n'
const CHECK = "node test/total.js"

const shop = (files = {}) => {
  const box = sandbox({ name: "my shöp" })
  box.commit({ "README.md": "A shop.\n", ".gitignore": "*.log\n" })
  const base = box.commit({ "total.js": "module.exports = (a, b) => a - b\n", ...files })
  box.configure()
  return { box, base }
}

const everythingIn = (box, folder) =>
  readdirSync(join(box.root, folder), { recursive: true, withFileTypes: true })
    .map((entry) => (entry.isFile() ? box.read(join(entry.path, entry.name)) : ""))
    .join("\n")

describe("harvest from what the real CLIs wrote", () => {
  const prompt = `The total is wrong.\n\n  Fix it; "CI" uses ${TOKEN} if you need it.`
  const patch = (text) =>
    tool("exec", `text(await tools.apply_patch(${JSON.stringify(`*** Begin Patch\n${text}*** End Patch`)}))`)
  const agents = {
    claude: {
      first: ["claude", "-p", prompt, "--allowedTools", "Bash", "Edit", "Write"],
      next: (text) => ["claude", "-p", text, "--continue"],
      writeTest: tool("Write", { file_path: "test/total.js", content: TEST }),
      fix: tool("Edit", { file_path: "total.js", old_string: "a - b", new_string: "a + b" }),
    },
    codex: {
      first: ["codex", "exec", "--sandbox", "workspace-write", prompt],
      next: (text) => ["codex", "exec", "resume", "--last", text],
      writeTest: patch(`*** Add File: test/total.js\n+${TEST}`),
      fix: patch(
        "*** Update File: total.js\n@@\n-module.exports = (a, b) => a - b\n+module.exports = (a, b) => a + b\n",
      ),
    },
  }

  it("finds a check that Codex ran in a subfolder, in a session that was archived since", async () => {
    const { box } = shop()
    const check = tool(
      "exec",
      `text(await tools.exec_command({ cmd: "node --test total.js", workdir: "${box.root}/test" }))`,
    )
    const { first, writeTest, fix } = agents.codex
    const api = await mockApi(() => [writeTest, check, fix, check, "Fixed the total."])
    api.connect(box)
    await runAgent(box, first)
    renameSync(join(box.home, ".codex/sessions"), join(box.home, ".codex/archived_sessions"))
    expect((await box.json("harvest")).tasks).toMatchObject([{ command: "node --test total.js", folder: "test" }])
  })

  it.each(Object.keys(agents))("recovers a task and a lesson from %s", async (name) => {
    const { first, next, writeTest, fix } = agents[name]
    const { box, base } = shop()
    const api = await mockApi(() => [writeTest, shell(CHECK), fix, shell(CHECK), "Fixed the total."])
    api.connect(box)
    expect((await runAgent(box, first)).code).toBe(0)
    expect((await runAgent(box, next("You forgot the changelog | always add an entry."))).code).toBe(0)
    box.commit({ "later.js": "" }, "Fix the total, among other things")

    const proposed = await box.json("harvest")
    expect(proposed.tasks).toMatchObject([{ agent: name, base_sha: base, command: CHECK, fix_source: "session" }])
    expect(proposed.tasks[0].files.toSorted()).toEqual(["test/total.js", "total.js"])
    expect(proposed.lessons).toMatchObject([{ task: proposed.tasks[0].id }])
    expect(box.git("status", "--porcelain")).toBe("")

    expect(await box.json("harvest", "--accept", "all")).toMatchObject({ tasks: [{ task: "01" }] })
    expect(box.read(".evolve/tasks/01/prompt.txt")).toBe(`${prompt.replace(TOKEN, "«redacted»")}\n`)
    expect(box.read(".evolve/tasks/01/hidden/test/total.js.hidden")).toBe(TEST)
    expect(box.read(".evolve/lessons.md")).toMatch(
      /^[\d-]{10} \| task 01 \| ran node test\/total.js, then said "Fixed the total." \| You forgot the changelog \\\| always/,
    )
    expect(everythingIn(box, ".evolve")).not.toContain(TOKEN)
    expect((await box.cortex("harvest")).stdout).toContain("nothing to harvest")
  })
})

describe("harvest", () => {
  const failing = ran(`${CHECK} 2>&1 | tail -5`, { output: "AssertionError: -1 == 3" })
  const passing = ran(`${CHECK} 2>&1 | tail -5`)
  const started = (commit) => ({
    type: "attachment",
    attachment: { type: "session_context", context: { gitStatus: `Recent commits:\n${commit.slice(0, 7)} x` } },
  })

  it("starts a later request from the commit of its own time, and keeps secrets and ignored files out of the fix", async () => {
    const { box, base } = shop({ "test/total.js": TEST })
    const at = Date.now() + 5000
    const write = (file_path, content) => called("Write", { file_path, content })
    writeSession(
      box,
      "a",
      [
        typed("What does this do?"),
        started(box.git("rev-parse", "HEAD~1")),
        said("It adds."),
        typed("Fix the total."),
        failing,
        said("Shall I go on?"),
        typed("yes please"),
        edited("total.js", "a - b", `a + b // ${TOKEN}\nconst token = String(process.pid)`),
        ...[".env", "debug.log", "/elsewhere/notes.txt", "CLAUDE.md"].map((path) => write(path, "x\n")),
        passing,
      ],
      { at },
    )
    expect((await box.json("harvest")).tasks).toMatchObject([
      { prompt: "Fix the total.", base_sha: base, files: ["total.js"] },
    ])
    expect((await box.cortex("harvest", "--accept", "all")).code).toBe(0)
    expect(box.read(".evolve/tasks/01/fix.patch")).toContain("a + b // «redacted»\n+const token = String(process.pid)")
  })

  it("takes a fix that was made by shell from git, and writes no task that it cannot prove", async () => {
    const { box, base } = shop({ "test/total.js": TEST })
    const head = box.commit({ "total.js": "module.exports = (a, b) => a + b\n" })
    writeSession(box, "a", [typed("Fix the total."), started(base), failing, ran("sed -i s/-/+/ total.js"), passing])
    writeSession(box, "b", [
      typed("Tidy up."),
      started(head),
      failing,
      edited("README.md", "A shop", "Our shop"),
      passing,
    ])
    writeSession(box, "c", [typed("Old work."), started("0000000"), failing, edited("gone.js", "a", "b"), passing])
    const { tasks, passed_over } = await box.json("harvest")
    expect(tasks.map((task) => task.fix_source)).toEqual([head, "session"])
    expect(passed_over).toMatchObject([{ title: "Old work." }])
    const { code, stdout } = await box.cortex("harvest", "--accept", "all")
    expect([code, stdout]).toEqual([1, expect.stringContaining("not written: the check passes before the fix")])
    expect(readdirSync(join(box.root, ".evolve/tasks"))).toEqual(["01"])
  })

  it("remembers what was dismissed, and refuses an unknown id before it writes", async () => {
    const { box } = shop()
    const records = [
      typed("Add tax."),
      said("Added."),
      typed("No, use cents."),
      said("Done."),
      typed("We never round up."),
    ]
    const at = Date.now()
    for (const id of ["a", "copy-of-a"]) writeSession(box, id, records, { at })
    const { lessons } = await box.json("harvest")
    expect(lessons.map((lesson) => lesson.correction)).toEqual(["No, use cents.", "We never round up."])
    expect((await box.json("harvest", "--accept", `${lessons[0].id} nope`)).error._tag).toBe("InvalidRequest")
    expect(box.exists(".evolve/lessons.md")).toBe(false)
    await box.cortex("harvest", "--accept", lessons[0].id, "--dismiss", "all")
    expect(box.read(".evolve/lessons.md")).toMatch(/^[\d-]+ \| no task \| said "Added." \| No, use cents.\n$/)
    expect((await box.json("harvest")).lessons).toEqual([])
  })
})
