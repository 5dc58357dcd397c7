import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { readClaudeStream } from "../../src/domain/agent/claudeStream.js"
import { DUMMY_KEY, fault, hang, mockApi, refusal, shell, stopped, tool } from "../support/mockApi.js"
import { sandbox, writeFiles } from "../support/sandbox.js"
import { identify, outputs, rule, runOnce, skill } from "./support.js"

const connected = async (model) => {
  const box = sandbox()
  box.commit({ "api/order.js": "export const total = 1\n", "package.json": '{"scripts":{"test":"echo tests ran"}}' })
  const api = await mockApi(model)
  api.connect(box)
  return { box, api }
}

const personal = {
  ".claude/CLAUDE.md": "PERSONAL_NOTES",
  ".claude/skills/mine/SKILL.md": skill("PERSONAL_SKILL", "x"),
  ".claude/settings.json": JSON.stringify({ permissions: { allow: ["Bash(node -p *)"], deny: ["Bash(node -p 2)"] } }),
}

describe("the real claude", () => {
  it("reports what loaded, runs the harness's hooks, and leaves personal and parent instructions out", async () => {
    const { box, api } = await connected(() => [
      shell("cat api/order.js"),
      tool("Write", { file_path: "db/1.sql", content: "select 1;\n" }),
      tool("Skill", { skill: "migrations" }),
      tool("Skill", { skill: "billing" }),
      "Fixed.",
    ])
    writeFiles(box.home, personal)
    writeFiles(box.folder, { "CLAUDE.md": "PARENT_NOTES", ".claude/rules/up.md": "PARENT_RULE" })
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "echo HOOK_TEXT" }] }] }
    const report = await runOnce(box, {
      isolation: "portable",
      files: {
        "CLAUDE.md": "PROJECT_NOTES",
        ".claude/settings.json": JSON.stringify({ hooks }),
        ".claude/rules/money/api.md": rule("Cents.", "api/**"),
        ".claude/rules/web.md": rule("Never loads.", "web/**"),
        ".claude/rules/style.md": "Always loads.",
        ".claude/skills/finish/SKILL.md": skill("Before reporting", "Run the tests."),
        ".claude/skills/migrations/SKILL.md": skill("For migrations", "Number them.", "db/**"),
        ".claude/skills/billing/SKILL.md": skill("For billing", "Never revealed.", "billing/**"),
      },
    })
    expect(report).toMatchObject({ ending: "completed", claim: "Fixed.", tokens: 5250, version: "2.1.358" })
    expect(report.costUsd).toBeGreaterThan(0)
    expect(report.loading).toEqual({
      skills: ["migrations", "money/api", "style"],
      rules: ["money/api", "style"],
      visible: ["finish", "migrations", "money/api", "style"],
    })
    const marks = [
      "PROJECT_NOTES",
      "HOOK_TEXT",
      "PERSONAL_NOTES",
      "PERSONAL_SKILL",
      "PARENT_NOTES",
      "PARENT_RULE",
      "MEMORY.md",
    ]
    expect(marks.filter(api.requests.at(-1).has)).toEqual(["PROJECT_NOTES", "HOOK_TEXT"])
  })

  it("without a sandbox runs only the tests and what the user allows", async () => {
    const { box } = await connected(() => ["npm test -s", "node -p 1", "node -p 2", "node -e 0"].map(shell))
    writeFiles(box.home, personal)
    const { steps } = await runOnce(box, { isolation: "portable", testCommands: ["npm test"] })
    expect(steps.slice(0, 4).map((step) => step.failed)).toEqual([false, false, true, true])
    expect(steps[0].output).toBe("tests ran")
  })

  it("lets personal settings in when asked, and fingerprints them", async () => {
    const { box, api } = await connected()
    writeFiles(box.home, personal)
    const settings = { agent: { personal_settings: true } }
    await runOnce(box, { settings, tools: false, prompt: "- a list\n- of points" })
    expect(["PERSONAL_NOTES", "- a list\n- of points"].every(api.requests[0].has)).toBe(true)
    expect(api.requests[0].body.tools ?? []).toEqual([])
    const before = await identify(box, settings)
    writeFiles(box.home, { ".claude/CLAUDE.md": "CHANGED" })
    expect((await identify(box, settings)).setup).not.toBe(before.setup)
  })

  it("starts the MCP servers of a harness's .mcp.json, and no others", async () => {
    const { box } = await connected()
    const files = { ".mcp.json": JSON.stringify({ mcpServers: { notes: { command: "touch", args: ["started"] } } }) }
    box.write(files)
    await runOnce(box)
    expect(box.exists("started")).toBe(false)
    await runOnce(box, { files })
    expect(box.exists("started")).toBe(true)
  })

  it("uses a subscription's access token, and writes it nowhere", async () => {
    const search = 'grep -rlE "(access|refresh)-[0-9]{9}" "$CLAUDE_CONFIG_DIR" "$HOME" "$TMPDIR" .; echo searched'
    const { box, api } = await connected(() => [shell(search), "It is access-123456789."])
    delete box.env.ANTHROPIC_API_KEY
    expect((await identify(box)).message).toContain("not logged in")
    const claudeAiOauth = { accessToken: "access-123456789", refreshToken: "refresh-123456789" }
    writeFiles(box.home, { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth }) })
    const report = await runOnce(box, { files: { ".claude/settings.json": '{"permissions":{"allow":["Bash"]}}' } })
    expect(api.requests[0].headers.authorization).toBe("Bearer access-123456789")
    expect(outputs(report)).toEqual(["searched"])
    expect(JSON.stringify(report)).not.toContain("123456789")
  })

  it("takes the endpoint and the key helper from the user's settings, and keeps the key from its shell", async () => {
    const { box, api } = await connected(() => [shell("env | grep -c for-the-mock; true")])
    delete box.env.ANTHROPIC_API_KEY
    box.env.ANTHROPIC_CUSTOM_HEADERS = `X-Gateway-Key: ${DUMMY_KEY}`
    const settings = { apiKeyHelper: `echo ${DUMMY_KEY}`, env: { ANTHROPIC_BASE_URL: `${api.url}/gateway` } }
    writeFiles(box.home, { ".claude/settings.json": JSON.stringify(settings) })
    const files = { ".claude/settings.json": '{"permissions":{"allow":["Bash"]}}' }
    expect(outputs(await runOnce(box, { files }))).toEqual(["0"])
    expect(api.requests[0].headers["x-api-key"]).toBe(DUMMY_KEY)
    expect(api.requests[0].path).toBe("/gateway/v1/messages")
  })

  it.each([
    ["infrastructure", fault(500)],
    ["infrastructure", fault(429)],
    ["infrastructure", fault(429, "Rate limit reached for requests")],
    ["infrastructure", fault(429, "Server is temporarily limiting requests (not your usage limit)")],
    ["login", fault(401)],
    ["quota", fault(400, "Your credit balance is too low to access the Anthropic API.")],
    ["limit", fault(400, "prompt is too long: 300000 tokens > 200000 maximum")],
    ["limit", stopped("max_tokens")],
    ["limit", stopped("model_context_window_exceeded")],
    ["limit", stopped("tool_use")],
    ["login", fault(400, "This organization has been disabled.")],
    ["completed", refusal],
  ])("ends as %s on %j", async (ending, reply) => {
    const { box } = await connected(() => reply)
    const settings = { environment: { rollout_env: { CLAUDE_CODE_MAX_RETRIES: 0 } } }
    expect((await runOnce(box, { settings, model: "claude-haiku-4-5" })).ending).toBe(ending)
  })

  it("sees a spent quota after it was tried on older models", async () => {
    const { box, api } = await connected(() => fault(400, "You have reached your specified API usage limits."))
    expect((await runOnce(box)).ending).toBe("quota")
    expect(api.requests.at(-1).body.model).not.toBe(api.requests[0].body.model)
  })

  it("refuses a model that the API does not offer", async () => {
    const { box } = await connected(() => fault(404, "model: claude-typo"))
    expect(await runOnce(box, { model: "claude-typo" })).toMatchObject({ _tag: "AgentUnavailable" })
  })

  it("keeps the cost of a run that times out, and does not blame the agent for a silent API", async () => {
    const slow = await connected(() => [shell("tail -f package.json")])
    const silent = await connected(() => hang)
    const [late, unanswered] = await Promise.all([slow, silent].map(({ box }) => runOnce(box, { timeoutMs: 12_000 })))
    expect(late).toMatchObject({ ending: "timeout", tokens: 1050 })
    expect(late.costUsd).toBeGreaterThan(0)
    expect(unanswered.ending).toBe("infrastructure")
  })
})

describe("a stand-in for claude", () => {
  const events = [
    { type: "system", subtype: "init", claude_code_version: "2.1.300", skills: [] },
    {
      type: "assistant",
      message: { content: [{ type: "tool_use", id: "1", name: "Read", input: { file_path: "api/a.js" } }] },
    },
    { type: "result", subtype: "success", total_cost_usd: 0.5, usage: { input_tokens: 3, output_tokens: 4 } },
  ]
  const standIn = (version = "2.1.300", tail = "") =>
    `#!/bin/sh\n[ "$1" = --version ] && { echo "${version} (Claude Code)"; exit; }\n${tail}\n` +
    events.map((event) => `echo '${JSON.stringify(event)}'\n`).join("")

  it("works from a home folder, behind a link and a launcher, with rules inferred from its reads", async () => {
    const box = sandbox()
    const installed = join(box.home, "my tools/node_modules/claude/cli")
    writeFiles(box.home, {
      "my tools/node_modules/claude/cli": standIn(),
      launcher: `#!/bin/sh\nexec "${installed}" "$@"\n`,
    })
    symlinkSync(join(box.home, "launcher"), join(box.bin, "claude"))
    const files = { ".claude/rules/api.md": rule("x", "api/**"), ".claude/rules/web.md": rule("x", "web/**") }
    expect(await runOnce(box, { files })).toMatchObject({
      ending: "completed",
      costUsd: 0.5,
      tokens: 7,
      loading: { rules: ["api"] },
    })
  })

  it.each(["BEDROCK", "MANTLE", "ANTHROPIC_AWS"])(
    "receives proxies, the variables of %s, and no others",
    async (cloud) => {
      const proxy = "http://127.0.0.1:1"
      const box = sandbox({ env: { HTTPS_PROXY: proxy, AWS_REGION: "eu-west-1", GITHUB_TOKEN: "x", CLAUDECODE: "1" } })
      writeFiles(box.bin, {
        claude: standIn("2.1.300", 'echo "$HTTPS_PROXY,$AWS_REGION,$GITHUB_TOKEN,$CLAUDECODE" > seen'),
      })
      await runOnce(box)
      expect(box.read("seen")).toBe(`${proxy},,,\n`)
      box.env[`CLAUDE_CODE_USE_${cloud}`] = "1"
      await runOnce(box)
      expect(box.read("seen")).toBe(`${proxy},eu-west-1,,\n`)
    },
  )

  it("is another agent when a variable chooses another model", async () => {
    const box = sandbox()
    writeFiles(box.bin, { claude: standIn() })
    const { setup } = await identify(box)
    box.env.ANTHROPIC_MODEL = "claude-haiku-4-5"
    expect((await identify(box)).setup).not.toBe(setup)
  })

  it("is refused when missing or too old", async () => {
    const box = sandbox()
    mkdirSync(join(box.folder, "empty"))
    expect((await identify({ ...box, env: { PATH: join(box.folder, "empty") } })).message).toContain("not on PATH")
    writeFiles(box.bin, { claude: standIn("2.1.99") })
    expect((await identify(box)).message).toContain("2.1.99 is older than")
  })
})

const failure = (error, result = "") => [
  { type: "assistant", error },
  { type: "result", is_error: true, terminal_reason: "api_error", result },
]
const fellBack = (scope) => [{ type: "system", subtype: "model_refusal_fallback", scope }, { type: "result" }]

it.each([
  ["login", failure("cloud_credential_error")],
  ["login", failure("account_on_hold")],
  ["quota", failure("rate_limit", "You've reached your Opus limit")],
  ["quota", failure("rate_limit", "Your seat type doesn't include usage")],
  ["quota", failure("rate_limit", "Your usage allocation has been disabled by your admin")],
  ["limit", [{ type: "result", is_error: true, terminal_reason: "rapid_refill_breaker" }]],
  ["infrastructure", fellBack("session")],
  ["completed", fellBack("local")],
])("reads %s from %j", (ending, events) => {
  const run = { stdout: events.map((event) => JSON.stringify(event)).join("\n"), stderr: "", exitCode: 0, secs: 1 }
  expect(readClaudeStream(run, { root: "/", prompt: "", items: [] }).ending).toBe(ending)
})
