// What people mistype, and what they are told.
import { expect, it } from "vitest"
import { candidateName } from "../../src/cli/framework/candidate.js"
import { sweptRepository } from "../report/logs.js"
import { sandbox } from "../support/sandbox.js"

it.each([
  ["evalute x", "Unknown command 'evalute'. Did you mean 'evaluate'?"],
  ["reprot", "Unknown command 'reprot'. Did you mean 'report'?"],
  ["frobnicate", "Unknown command 'frobnicate'."],
  ["task lsit", "Unknown command 'task lsit'. After 'task' comes one of: new, list, show, remove."],
  ["task", "After 'task' comes one of: new, list, show, remove."],
  ["evaluate x --dryrun", "Unknown option '--dryrun'. Did you mean '--dry-run'?"],
  ["evaluate x --budget 5", "Unknown option '--budget'. Did you mean '--budget-usd'?"],
  ["evaluate x -z", "Unknown option '-z'."],
  ["evaluate x --tasks 01 02", 'Put the list in quotes: --tasks "01 02".'],
  ["sweep --replace a b", 'Put the list in quotes: --replace "a b".'],
  ["export swebench", "Option '--out' is required."],
  ["init nowhere", 'There is no folder "nowhere".'],
  ["import nowhere.jsonl", "ROOT/nowhere.jsonl does not exist."],
  ["harness touching .git", "ROOT/.git is a folder, where a file is needed."],
])("cortex %s", async (line, message) => {
  const repo = sandbox()
  expect((await repo.json(...line.split(" "))).error.message.replace(repo.root, "ROOT")).toBe(message)
})

it("takes a candidate's path for its name", async () => {
  const paths = ["a", "a/", ".evolve/candidate/a", "../.evolve/candidate/a/", "./.evolve/candidate/a/RULE.md"]
  expect(paths.map(candidateName)).toEqual(paths.map(() => "a"))
  const others = ["web/style", "../other/.evolve/candidate/a", "../", ".evolve/candidate/"]
  expect(others.map(candidateName)).toEqual(others)

  const repo = sandbox()
  repo.commit({ ".evolve/candidate/a/RULE.md": "Run the tests.\n" })
  expect((await repo.cortex("skills", "--candidate", ".evolve/candidate/a/")).code).toBe(0)
  repo.configure({ agent: { name: "codex" } })
  expect((await repo.cortex("skills", "--candidate", "a")).stdout).toContain("cortex compare --file AGENTS.md")
})

it("lists only the first commits in a dry run of mining, and all of them as JSON", async () => {
  const repo = sandbox()
  for (const step of [0, 1, 2, 3])
    repo.commit({ "src/a.js": `${step}\n`, "test/a.test.js": `${step}\n` }, `fix ${step}`)
  const { stdout } = await repo.cortex("mine", "--dry-run", "--count", "1")
  expect(stdout).toMatch(/^\w+ {2}fix 3\n\w+ {2}fix 2\n3 of 4 commits could be tried\.\nThese are the first 2;/)
  expect((await repo.json("mine", "--dry-run", "--count", "1")).candidates).toHaveLength(3)
})

it("finds a results file as Cortex printed it, from any folder of the repository", async () => {
  const repo = sweptRepository()
  repo.write({ "src/a.js": "" })
  const inSrc = (...args) => repo.launch(args, { cwd: `${repo.root}/src` }).ended
  for (const file of ["1.jsonl", ".evolve/runs/1.jsonl"]) {
    for (const args of [["score"], ["report", "--format", "markdown"], ["show", "2/base", "--in"]])
      expect((await inSrc(...args, file)).stdout).toContain("KEEP")
  }
  expect((await inSrc("report", "--out", ".")).stderr).toContain("/src is a folder, where a file is needed.")
})
