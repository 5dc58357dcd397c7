// From candidate to verdict with the real CLIs. The scripted model acts only on what its context holds.
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { hasBubblewrap } from "../support/bubblewrap.js"
import { DUMMY_KEY, fault, mockApi, shell, tool } from "../support/mockApi.js"
import { sandbox } from "../support/sandbox.js"
import { rule, skill } from "./support.js"

const ADVICE = "Money is counted in whole cents."

const shop = async (model, settings = {}) => {
  const box = sandbox()
  const base = box.commit({
    "package.json": JSON.stringify({ scripts: { test: "echo the suite ran" } }),
    ".npmrc": "update-notifier=false\n",
    "api/price.txt": "wrong\n",
    "AGENTS.md": "Keep changes small.\n",
  })
  box.write({
    ".evolve/tasks/01/task.yaml": `id: 01\ntitle: Price\nbase_sha: ${base}\n`,
    ".evolve/tasks/01/prompt.txt": "Correct the price.\n",
    ".evolve/tasks/01/check.sh": "grep -qx 150 api/price.txt\n",
    ".evolve/tasks/01/fix.patch": "--- a/api/price.txt\n+++ b/api/price.txt\n@@ -1 +1 @@\n-wrong\n+150\n",
  })
  box.configure({
    collection: { min_valid_tasks: 1 },
    measurement: { retry_backoff_s: 0, parallel: { rollouts: 1 } },
    ...settings,
  })
  const api = await mockApi(model)
  api.connect(box)
  return { box, api }
}

const runFiles = (box) =>
  readdirSync(join(box.root, ".evolve/runs"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.path, entry.name))

const rows = (box, file) =>
  box
    .read(file)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter((record) => record.v)

const setPrice = ({ has }) => `echo ${has(ADVICE) ? 150 : 1.5} > api/price.txt`

describe("the real claude", () => {
  const model = (request) => [tool("Read", { file_path: "api/price.txt" }), shell(`${setPrice(request)} && npm test`)]

  // Its model uses a shell freely, which only the sandbox allows.
  it.skipIf(!hasBubblewrap)("keeps a rule that helps, through a burst of 429s and an expired login", async () => {
    const { box, api } = await shop(model)
    box.write({ ".evolve/candidate/cents/RULE.md": rule(ADVICE, "api/**") })

    api.fail(fault(401), Infinity)
    const paused = await box.cortex("evaluate", "cents")
    expect(paused.code).not.toBe(0)
    expect(paused.stdout + paused.stderr).toMatch(/login[^]*cortex resume/)

    api.fail(fault(429, "slow down", { "retry-after": "0" }), 7)
    const result = await box.json("resume")
    expect(result.verdict).toBe("KEEP")
    const [valid, invalid] = [1, 0].map((bit) => rows(box, result.file).filter((row) => row.valid === bit))
    expect(invalid.map((row) => row.ending)).toEqual(["login", "infrastructure", "infrastructure"])
    for (const row of valid) expect([row.pass, row.rules]).toEqual(row.v === "base" ? [0, []] : [1, ["cents"]])
    expect(api.requests.filter(({ results }) => /^the suite ran$/m.test(results[1]?.output))).toHaveLength(valid.length)
    expect(runFiles(box).filter((file) => box.read(file).includes(DUMMY_KEY))).toEqual([])
  })

  it("kills a rule that harms, on the portable path", async () => {
    const harm = "Write prices in dollars."
    const { box, api } = await shop(
      ({ has }) => [
        tool("Read", { file_path: "api/price.txt" }),
        tool("Write", { file_path: "api/price.txt", content: has(harm) ? "1.5\n" : "150\n" }),
        shell("npm test"),
      ],
      { environment: { isolation: "portable" } },
    )
    box.write({
      ".evolve/tasks/01/check.sh": "npm test && grep -qx 150 api/price.txt\n",
      ".evolve/candidate/dollars/RULE.md": rule(harm, "api/**"),
    })
    const result = await box.json("evaluate", "dollars")
    expect(result.verdict).toBe("KILL")
    expect(api.requests.at(-1).results[2].output).toContain("the suite ran")
  })
})

describe("the real codex", () => {
  const settings = { agent: { name: "codex" } }

  it("reaches a verdict on an edit to AGENTS.md", async () => {
    const { box } = await shop((request) => [shell(setPrice(request))], settings)
    box.write({ "AGENTS.md": `Keep changes small. ${ADVICE}\n` })
    const result = await box.json("compare", "--file", "AGENTS.md")
    expect(result.verdict).toBe("BETTER")
    expect(
      rows(box, result.file)
        .map((row) => row.cost_usd)
        .filter((cost) => cost !== null),
    ).toEqual([])
  })

  it("reaches a verdict on a skill, which it reads because of its description", async () => {
    const description = "Use when a price changes"
    const { box } = await shop(
      (request) => [
        ...(request.has(description) ? [shell("cat .agents/skills/cents/SKILL.md")] : []),
        shell(setPrice(request)),
      ],
      settings,
    )
    box.write({ ".evolve/candidate/cents/SKILL.md": skill(description, ADVICE).replace("---\n", "---\nname: cents\n") })
    const result = await box.json("evaluate", "cents")
    expect(result.verdict).toBe("KEEP")
    for (const row of rows(box, result.file)) expect(row.skills).toEqual(row.v === "base" ? [] : ["cents"])
  })
})
