import { execFileSync } from "node:child_process"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { sha256 } from "../../src/domain/files/digest.js"
import { executable, sandbox, writeFiles } from "../support/sandbox.js"
import { rule, skill, task } from "./support.js"

const places = (findings, severity) =>
  findings
    .filter((finding) => finding.severity === severity)
    .map(({ code, file, line }) => `${code} ${file.replace(".claude/", "")}:${line}`)
    .toSorted()

test("skills works before the first commit, from a subfolder, and writes nothing", async () => {
  const box = sandbox({ name: "my répo" })
  expect((await box.cortex("skills")).stdout).toContain("no skills or rules yet")
  box.write({
    "CLAUDE.md": "Be brief.\n",
    "src/a b.py": "",
    ".gitignore": "build/\n",
    "build/out/a.js": "",
    ".claude/skills/verify/SKILL.md": skill("verify"),
    ".claude/rules/python.md": rule(["src/**", "build/**/*.js"]),
  })
  const { code, stdout } = await box.launch(["skills"], { cwd: join(box.root, "src") }).ended
  expect(code).toBe(0)
  expect(stdout).toContain("always-on 30/3000 chars")
  expect(stdout).toMatch(/always +verify +ok +21 +Use when doing verify\n +rule +python +ok +0 +src\/\*\*, build/)
  expect(stdout).toContain("check: 0 error(s), 0 warning(s)")
  expect(box.exists(".evolve")).toBe(false)
  expect((await box.cortex("skills", "--nope")).code).toBe(2)
})

test("skills names each fault of a live item with its place, and only warns", async () => {
  const box = sandbox()
  box.commit({ "services/api/a.py": "a\n", "docs/old.md": "old\n", "web/a.js": "w\n" })
  box.git("mv", "services/api", "services/backend")
  box.git("rm", "-q", "docs/old.md")
  const renamed = box.commit()
  writeFiles(box.home, { ".claude/skills/mine/SKILL.md": skill("mine") })
  box.commit({
    "CLAUDE.md": "x".repeat(2000),
    ".claude/commands/ship.md": "Ship.",
    "web/.claude/skills/inner/SKILL.md": skill("inner"),
    ".claude/rules/api.md": rule(["services/api/**"]),
    ".claude/rules/cursor.md": "---\nglobs: web/**\n---\nText\n",
    ".claude/rules/dotted.md": rule(["./web/**"]),
    ".claude/rules/except.md": rule(["web/**", "!web/a.js"]),
    ".claude/rules/late.md": `\n${rule(["web/**"])}`,
    ".claude/rules/star.md": "---\npaths:\n  - **/*.js\n---\nText\n",
    ".claude/rules/stale.md": rule(["web/**"], "Make `web/new.js`.\n```\n`docs/old.md`\n```\nSee `docs/old.md`."),
    ".claude/rules/twice.md": "---\npaths: a\npaths: web/**\n---\nText\n",
    ".claude/skills/colon/SKILL.md": "---\nname: colon\ndescription: Use: always\n---\nText\n",
    ".claude/skills/long/SKILL.md": `---\nname: long\ndescription: ${"x".repeat(1600)}\n---\nText\n`,
    ".claude/skills/loose.md": skill("loose"),
    ".claude/skills/mine/SKILL.md": skill("mine"),
    ".claude/skills/renamed/SKILL.md": skill("other"),
    ".claude/skills/ship/SKILL.md": skill("ship"),
  })
  const { findings, items } = await box.json("skills")
  expect(places(findings, "warning")).toEqual([
    "always-on-by-accident rules/cursor.md:2",
    "command-clash skills/ship/SKILL.md:1",
    "dead-glob rules/api.md:2",
    "description-too-long skills/long/SKILL.md:3",
    "duplicate-key rules/twice.md:3",
    "exclusion-ignored rules/except.md:2",
    "glob-never-matches rules/dotted.md:2",
    "header-displaced rules/late.md:2",
    "header-not-yaml skills/colon/SKILL.md:3",
    "header-unreadable rules/star.md:3",
    "nested-folder web/skills/inner/SKILL.md:1",
    "never-read skills/loose.md:1",
    "over-budget CLAUDE.md:1",
    "personal-clash skills/mine/SKILL.md:1",
    "stale-path rules/stale.md:8",
  ])
  expect(places(findings, "note")).toEqual(["specification skills/renamed/SKILL.md:2"])
  expect(items.filter(({ status }) => status === "DEAD").map(({ name }) => name)).toEqual(["api", "dotted"])

  box.git("mv", "web", "site")
  const { code, stdout } = await box.cortex("skills", "--quiet")
  expect(code).toBe(0)
  expect(stdout).toContain(`repair: 'services/api/**' -> 'services/backend/**' (renamed in ${renamed.slice(0, 10)})`)
  expect(stdout).toContain("repair: 'web/**' -> 'site/**' (renamed in the index)")
  expect(stdout).not.toMatch(/TIER|note:/)
})

test("only a clash of names and unsafe links are errors, and each is named", async () => {
  const box = sandbox()
  box.write({
    ".claude/skills/both/SKILL.md": skill("both"),
    ".claude/rules/both.md": "Text",
    "shared/linked/SKILL.md": skill("linked"),
  })
  const links = {
    "skills/linked": "../../shared/linked",
    "skills/both/loop": "..",
    "rules/away.md": join(box.home, ".gitconfig"),
    "rules/gone.md": "nowhere",
    "rules/self.md": "self.md",
  }
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(box.root, ".claude", link))
  const { code, stdout } = await box.cortex("skills", "--json")
  const { findings, items } = JSON.parse(stdout)
  expect(code).toBe(1)
  expect(items.map(({ name }) => name)).toEqual(["both", "linked", "both"])
  expect(places(findings, "error")).toEqual([
    "name-clash rules/both.md:1",
    "unsafe-link rules/away.md:1",
    "unsafe-link rules/gone.md:1",
    "unsafe-link rules/self.md:1",
    "unsafe-link skills/both/loop:1",
  ])
})

test("a candidate gets the strict rules", async () => {
  const box = sandbox()
  const base = box.commit({
    "api/a.py": "broken\n",
    "web/a.js": "broken\n",
    ".claude/skills/old/SKILL.md": skill("old"),
  })
  box.write({
    ...task("01", base, "api/a.py"),
    ...task("02", base, "web/a.js"),
    ".evolve/candidate/good/RULE.md": rule(["api/**"]),
    ".evolve/candidate/old/RULE.md": rule(["api/**", "gone/**"]),
    ".evolve/candidate/Bad_Name/SKILL.md": skill("a: b", "disable-model-invocation: true\n"),
    ".evolve/candidate/neither/notes.md": "",
  })
  const errors = async (...args) =>
    (await box.json("skills", "--candidate", ...args)).findings
      .flatMap(({ code, severity }) => (severity === "error" ? [code] : []))
      .toSorted()
  expect(await errors("good", "--tasks", "1 2")).toEqual([])
  expect(await errors("old")).toEqual(["dead-glob", "name-taken"])
  expect(await errors("old", "--replace", "old")).toEqual(["dead-glob"])
  expect(await errors("Bad_Name")).toEqual(["bad-name", "header-not-yaml", "not-invocable"])
  expect(await errors("neither")).toEqual(["malformed"])
  const unreachable = await box.cortex("skills", "--candidate", "good", "--tasks", "02")
  expect(unreachable).toMatchObject({ code: 1, stdout: expect.stringContaining("could never load") })
  expect((await box.json("skills", "--replace", "nobody")).error.message).toContain('"nobody"')
})

test("the harness tools", async () => {
  const box = sandbox()
  box.configure()
  expect((await box.cortex("harness", "hash")).stdout).toBe("empty\n")
  const harness = {
    ".claude/rules/api.md": rule(["api/**"]),
    ".claude/rules/web.md": rule(["web/**"]),
    "CLAUDE.md": "Hi",
  }
  box.commit({ ...harness, "api/old.txt": "a\n" })
  const listing = Object.entries(harness).map(([path, text]) => `${sha256(text)}  ./${path}\n`)
  expect((await box.json("harness", "hash")).hash).toBe(sha256(listing.join("")).slice(0, 16))
  expect((await box.json("harness", "sandbox-dir")).path).toBe(join(box.folder, "sandboxes"))
  expect(box.exists("../sandboxes/snapshots")).toBe(true)

  box.write({ "api/néw.txt": Buffer.from("caf\xe9\r\n", "latin1"), "CLAUDE.md": "Changed" })
  const run = { cwd: box.root, env: box.env }
  const patch = execFileSync(process.execPath, [executable, "harness", "fixpatch", "--base", "HEAD"], run)
  expect(patch.includes(Buffer.from("+caf\xe9\r\n", "latin1"))).toBe(true)
  writeFiles(box.folder, { "fix.patch": patch })
  expect((await box.cortex("harness", "touching", "../fix.patch")).stdout).toBe("area: api\n")
  expect((await box.json("harness", "touching", "../fix.patch")).files).toEqual(["api/néw.txt"])
  expect((await box.json("harness", "touching", "CLAUDE.md")).error.message).toContain("not a patch")
})
