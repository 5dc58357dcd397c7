import { join } from "node:path"
import { expect, test } from "vitest"
import { sandbox } from "../support/sandbox.js"

test("task new takes new files, leaves out the harness and secrets, and does not touch the index", async () => {
  const box = sandbox()
  box.configure()
  box.git("config", "diff.noprefix", "true")
  box.git("config", "diff.context", "0")
  const base = box.commit({ ".gitignore": "ignored\n", "src/a.js": "1\n", "CLAUDE.md": "old\n" })
  box.write({
    "src/a.js": "2\n",
    "src/neu ü.bin": Buffer.from([0, 1]),
    ignored: "x",
    ".env": "KEY=1",
    "CLAUDE.md": "new\n",
  })
  const status = box.git("status", "--porcelain")
  const args = ["task", "new", "--base", "HEAD", "--title", "a: b\nbase_sha: 0", "--json"]
  const made = JSON.parse((await box.launch(args, { cwd: join(box.root, "src") }).ended).stdout)
  expect(made).toMatchObject({ id: "01", base_sha: base, files: ["src/a.js", "src/neu ü.bin"] })
  expect(box.read(".evolve/tasks/01/task.yaml")).toContain(`title: a: b base_sha: 0\nbase_sha: ${base}\n`)
  expect(box.git("status", "--porcelain", "--", ".", ":!.evolve")).toBe(status)
  box.git("apply", "--reverse", "--check", ".evolve/tasks/01/fix.patch")

  const fix = box.commit()
  box.commit({ "later.js": "3\n" })
  const both = await Promise.all([1, 2].map(() => box.json("task", "new", "--base", base, "--head", fix)))
  expect(both.map(({ id }) => id).toSorted()).toEqual(["02", "03"])
  expect(both[0].files).not.toContain("later.js")
  expect((await box.json("task", "new", "--base", "HEAD")).error.message).toContain("nothing changed")
  expect((await box.json("task", "new", "--base", "HEAD", "--head", base)).error.message).toContain(
    "not in the history",
  )

  expect(await box.json("task", "remove", "3")).toEqual({ id: "03", moved_to: ".evolve/tasks/_removed/03" })
  expect((await box.json("task", "new", "--base", base)).id).toBe("04")
  expect((await box.json("task", "remove", "../..")).error._tag).toBe("UnknownTask")
})

test("task show counts valid rollouts by experiment and arm", async () => {
  const box = sandbox()
  const row = (v, pass, valid = 1) => JSON.stringify({ v, t: "07", r: 1, pass, valid })
  box.write({
    ".evolve/tasks/07/task.yaml": "title: Tax\nbase_sha: 1234567\n",
    ".evolve/runs/20260101T000000-screen.jsonl": [
      JSON.stringify({ event: "start", candidate: "cents" }),
      row("base", 0),
      row("base", 1),
      row("cand", 1),
      row("cand", 0, 0),
    ].join("\n"),
  })
  expect(await box.json("task", "show", "7")).toMatchObject({
    health: "incomplete",
    passes: 2,
    runs: 3,
    history: [
      { candidate: "cents", arm: "base", passes: 1, runs: 2, invalid: 0 },
      { candidate: "cents", arm: "cand", passes: 1, runs: 1, invalid: 1 },
    ],
  })
  expect((await box.cortex("task", "list")).stdout).toMatch(/07 +incomplete +2\/3 +Tax/)
})

test("the lines that init adds to .gitignore are no part of a fix", async () => {
  const box = sandbox()
  box.configure()
  expect((await box.json("task", "new", "--base", "HEAD")).error.remedy).toContain("first commit")
  box.commit({ ".gitignore": "dist", "a.js": "1\n" })
  await box.cortex("init")
  expect((await box.json("task", "new", "--base", "HEAD")).error.message).toContain("nothing changed")
  box.write({ "a.js": "2\n" })
  expect((await box.json("task", "new", "--base", "HEAD")).files).toEqual(["a.js"])
  box.write({ ".gitignore": `${box.read(".gitignore")}coverage\n` })
  expect((await box.json("task", "new", "--base", "HEAD")).files).toEqual([".gitignore", "a.js"])
})
