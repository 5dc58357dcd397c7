import { join } from "node:path"
import { expect, test } from "vitest"
import { mockApi, runAgent } from "../support/mockApi.js"
import { packageRoot } from "../support/sandbox.js"
import { lab } from "./lab.js"

test("the real claude runs /harvest and the plugin's hook, which neither blocks nor costs context", async () => {
  const box = lab()
  const api = await mockApi()
  api.connect(box)
  await box.cortex("init")
  box.write({ "src/a": "changed" })
  const plugin = ["--plugin-dir", join(packageRoot, "assets/plugin")]
  const { code, stdout } = await runAgent(box, [
    "claude",
    "-p",
    "/harvest",
    "--output-format",
    "stream-json",
    "--verbose",
    ...plugin,
  ])
  expect(code).toBe(0)
  expect(api.requests.filter(({ has }) => has("nothing to harvest"))).toHaveLength(1)
  expect(api.requests.some(({ has }) => has("Propose one skill or rule"))).toBe(false)
  expect(stdout).toContain("cortex:prune")
  expect(box.read(".evolve/runs/sessions.log")).toMatch(/^\S+ \S+ reminded changed=1\n$/)
})

test("the real claude drafts without tools, and without a check, a fix or the repository's notes", async () => {
  const box = lab()
  const api = await mockApi(() => '```json\n{"barren": "three unrelated slips"}\n```')
  api.connect(box)
  box.configure({ agent: { name: "claude" }, baseline: {} })
  box.write({ "CLAUDE.md": "SECRET notes", ".evolve/lessons.md": "2026-09-01 | no task | a slip | care\n".repeat(3) })
  expect(await box.json("evolve")).toMatchObject({ outcome: "BARREN", action: "three unrelated slips" })
  const [request] = api.requests.filter(({ has }) => has("a slip -> care"))
  expect(request.has("request: Fix src/a")).toBe(true)
  expect(request.has("SECRET")).toBe(false)
  expect(request.body.tools ?? []).toEqual([])
})
