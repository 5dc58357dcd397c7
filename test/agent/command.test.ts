import { chmodSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { sandbox, writeFiles } from "../support/sandbox.js"
import { identify, runOnce } from "./support.js"

const agent = (command, more = {}) => ({ agent: { name: "command", command, ...more } })
const script = (text, ...words) => agent(["sh", "-c", text, "sh", ...words])

describe("the command agent", () => {
  it("gets the prompt as text, on stdin or in a placeholder", async () => {
    const box = sandbox()
    const prompt = "Fix $(it) {model} $& 'now' ✓"
    const claims = []
    for (const settings of [
      script("cat"),
      script('printf %s "$1"; cat', "{prompt}"),
      script('cat "$1"', "{prompt_file}"),
    ])
      claims.push((await runOnce(box, { settings, prompt, model: "m" })).claim)
    expect(claims).toEqual([prompt, prompt, prompt])
  })

  it("finds the shared libraries beside a program that is not on PATH", async () => {
    const box = sandbox()
    const prefix = join(box.folder, "conda")
    writeFiles(prefix, { "bin/agent": `#!/bin/sh\ncat "${prefix}/lib/libagent.so.1"\n`, "lib/libagent.so.1": "loaded" })
    chmodSync(join(prefix, "bin/agent"), 0o755)
    expect((await runOnce(box, { settings: agent([join(prefix, "bin/agent")]) })).claim).toBe("loaded")
  })

  it("leaves unknown what it does not report", async () => {
    const report = await runOnce(sandbox(), { settings: script(`echo '{"answer":1}'`) })
    expect(report).toMatchObject({
      ending: "completed",
      loading: null,
      tokens: null,
      costUsd: null,
      claim: '{"answer":1}',
    })
  })

  it("reads its last line", async () => {
    const files = { ".claude/rules/a.md": "a", ".claude/skills/b/SKILL.md": "b" }
    const settings = script(`echo Done.; printf '{"rules":["a"],"tokens":9,"cost_usd":0.5,"turns":null}\\r\\n\\n'`)
    expect(await runOnce(sandbox(), { settings, files })).toMatchObject({
      claim: "Done.",
      tokens: 9,
      costUsd: 0.5,
      loading: { skills: ["a"], rules: ["a"], visible: ["a", "b"] },
    })
  })

  it.each([
    ["echo broken >&2; exit 3", { ending: "infrastructure", detail: "broken", exitCode: 3 }],
    [`echo '{"ending":"quota","detail":"spent"}'; exit 1`, { ending: "quota", detail: "spent" }],
    [`echo '{"cost_usd":"free"}'`, { ending: "infrastructure", detail: expect.stringContaining("cost_usd") }],
  ])("ends %s as it should", async (text, expected) => {
    expect(await runOnce(sandbox(), { settings: script(text) })).toMatchObject(expected)
  })

  it("times out", async () => {
    expect((await runOnce(sandbox(), { settings: script("sleep 600"), timeoutMs: 200 })).ending).toBe("timeout")
  })

  it("gets only the variables that are named, and their secrets stay out of its report", async () => {
    const box = sandbox({ env: { MY_API_KEY: "abcdefgh1234", OTHER: "x" } })
    const settings = agent(["sh", "-c", 'echo "$MY_API_KEY,$OTHER"'], { env: ["MY_API_KEY"] })
    expect((await runOnce(box, { settings })).claim).toBe("«redacted»,")
  })

  it("is fingerprinted by its script, and refused when it cannot start", async () => {
    const box = sandbox()
    box.write({ "agent.js": "1" })
    const before = await identify(box, agent(["node", "./agent.js"], { reports: ["cost"] }))
    expect(before).toMatchObject({ reportsCost: true, reportsLoading: false })
    box.write({ "agent.js": "2" })
    expect((await identify(box, agent(["node", "./agent.js"]))).setup).not.toBe(before.setup)
    for (const settings of [agent([]), agent(["./agent.js"]), agent(["sh"], { expose: ["absent"] })])
      expect((await identify(box, settings))._tag).toBe("AgentUnavailable")
  })
})
