import { spawnSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { COMMAND_FILES, commandFingerprint } from "../../src/domain/cycle/commands.js"
import { packageRoot, sandbox } from "../support/sandbox.js"

const plugin = join(packageRoot, "assets/plugin")
const shipped = (name) => readFileSync(join(plugin, "commands", name), "utf8")

test("init sets up a repository without commits, with a template that only spells out the defaults", async () => {
  const box = sandbox()
  box.write({ ".gitignore": ".env*\r\ndist", "sub/file": "" })
  const defaults = (await box.json("config")).settings.map(({ key, value }) => [key, value])
  expect((await box.launch(["init"], { cwd: join(box.root, "sub") }).ended).code).toBe(0)
  expect((await box.json("config")).settings.map(({ key, value }) => [key, value])).toEqual(defaults)
  expect(box.read(".evolve/config.yaml")).toMatch(/\n {2}k:\n {4}# Rollouts .*\n {4}screen: 2\n/)
  expect(box.read(".evolve/config.yaml")).not.toContain("jev:")
  expect(box.read(".gitignore")).toBe(".env*\r\ndist\r\n.evolve/runs/\r\n.evolve/candidate/\r\n.evolve/jev/\r\n")
  expect(box.exists("CLAUDE.md")).toBe(true)
  expect(await box.json("init")).toMatchObject({ created: [], ignored: [] })
})

test("init upgrades by fingerprint, and loses no edit", async () => {
  const box = sandbox()
  const record = [commandFingerprint("old\n"), commandFingerprint(shipped("prune.md"))].join("\n")
  box.write({
    "AGENTS.md": "A CLAUDE.md would hide me.",
    ".claude/commands/.cortex-installed": record,
    ".claude/commands/harvest.md": "old\r\n",
    ".claude/commands/evolve.md": "an older version, edited",
    ".claude/commands/prune.md": "this version, edited",
  })
  const [harvest, evolve] = (await box.json("init")).commands
  expect(harvest).toMatchObject({ was: "outdated", backup: null })
  expect(box.read(evolve.backup)).toBe("an older version, edited")
  expect(COMMAND_FILES.map((name) => box.read(`.claude/commands/${name}`))).toEqual([
    shipped("harvest.md"),
    shipped("evolve.md"),
    "this version, edited",
  ])
  expect(box.exists("CLAUDE.md")).toBe(false)
})

test("init for Codex writes nothing of Claude Code's", async () => {
  const box = sandbox()
  await box.cortex("init", "--agent", "codex")
  expect(readdirSync(box.root).toSorted()).toEqual([".agents", ".evolve", ".git", ".gitignore", "AGENTS.md"])
  expect(box.read(".evolve/commands/evolve.md")).toBe(shipped("evolve.md"))
})

test("the real claude validates the plugin and its marketplace strictly", () => {
  const { env } = sandbox({ env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" } })
  for (const folder of [plugin, join(plugin, "..")]) {
    const claude = join(packageRoot, "node_modules/.bin/claude")
    const { status, stdout } = spawnSync(claude, ["plugin", "validate", folder, "--strict"], { env, encoding: "utf8" })
    expect({ status, stdout }).toMatchObject({ status: 0, stdout: expect.stringContaining("Validation passed") })
  }
  const versionOf = (path) => JSON.parse(readFileSync(path, "utf8")).version
  expect(versionOf(join(plugin, ".claude-plugin/plugin.json"))).toBe(versionOf(join(packageRoot, "package.json")))
})
