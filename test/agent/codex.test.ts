import { describe, expect, it } from "vitest"
import { readCodexStream } from "../../src/domain/agent/codexStream.js"
import { deniedBwrap } from "../support/bubblewrap.js"
import { DUMMY_KEY, fault, mockApi, shell } from "../support/mockApi.js"
import { sandbox, writeFiles } from "../support/sandbox.js"
import { identify, outputs, runOnce, skill } from "./support.js"

const settings = { agent: { name: "codex" } }

const connected = async (model, headers) => {
  const box = sandbox()
  box.commit({ "a.txt": "a\n" })
  const api = await mockApi(model, headers)
  api.connect(box)
  return { box, api }
}

describe("the real codex", () => {
  it.each(["auto", "portable"])("sees descriptions, reports skills read, and keeps its key (%s)", async (isolation) => {
    const search =
      'grep -rl "dummy-key-for-the-m[o]ck" "$CODEX_HOME" "$HOME" .; env | grep -c "for-the-m[o]ck"; echo b > b.txt'
    const { box, api } = await connected(() => [shell("cat .agents/skills/finish/SKILL.md"), shell(search), "Fixed."])
    writeFiles(box.home, { ".codex/AGENTS.md": "PERSONAL_NOTES" })
    const report = await runOnce(box, {
      settings,
      isolation,
      files: {
        "AGENTS.md": "PROJECT_NOTES",
        ".agents/skills/finish/SKILL.md": `---\nname: finish\ndescription: FINISH_WHEN\n---\nRun the tests.\n`,
        ".agents/skills/other/SKILL.md": skill("Other", "x"),
      },
    })
    expect(report).toMatchObject({ ending: "completed", claim: "Fixed.", tokens: 3150, costUsd: null, turns: null })
    expect(report.loading).toEqual({ skills: ["finish"], rules: [], visible: ["finish", "other"] })
    expect(["PROJECT_NOTES", "FINISH_WHEN", "PERSONAL_NOTES"].map(api.requests[0].has)).toEqual([true, true, false])
    expect(api.requests[0].headers.authorization).toBe(`Bearer ${DUMMY_KEY}`)
    expect(outputs(report)[1].trim()).toBe("0")
    expect(box.read("b.txt")).toBe("b\n")
  })

  it("writes only to its workspace and its own temporary folder in the portable mode", async () => {
    const { box } = await connected(() => [shell('touch inside ../outside; touch "$TMPDIR/own" && touch had-temp')])
    await runOnce(box, { settings, isolation: "portable" })
    expect(["inside", "had-temp", "../outside"].map(box.exists)).toEqual([true, true, false])
  })

  it("uses a ChatGPT login's access token, the user's model, and personal instructions when asked", async () => {
    const { box, api } = await connected(() => [shell("touch made")])
    writeFiles(box.home, { ".codex/config.toml": `model = "gpt-6.3-astra"\nchatgpt_base_url = "${api.url}"\n` })
    expect((await identify(box, settings)).message).toContain("no login")
    const tokens = { access_token: "access-123456789", refresh_token: "refresh-123456789", account_id: "account-1" }
    writeFiles(box.home, { ".codex/auth.json": JSON.stringify({ tokens }), ".codex/AGENTS.md": "PERSONAL_NOTES" })
    const report = await runOnce(box, { settings: { agent: { name: "codex", personal_settings: true } }, tools: false })
    expect(report).toMatchObject({ ending: "completed", model: "gpt-6.3-astra" })
    expect(api.requests[0].headers).toMatchObject({
      authorization: "Bearer access-123456789",
      "chatgpt-account-id": "account-1",
    })
    expect(api.requests[0].has("PERSONAL_NOTES")).toBe(true)
    expect(box.exists("made")).toBe(false)
  })

  it.each([
    ["infrastructure", fault(429)],
    ["infrastructure", fault(500)],
    ["login", fault(401)],
    ["quota", fault(402, "You exceeded your current quota.")],
    ["quota", { ...fault(429), error: { type: "usage_not_included" } }],
    ["infrastructure", fault(502, "Bad gateway", { "x-request-id": "ab-402-cd" })],
    ["completed", { ...fault(400, ""), error: { code: "cyber_policy" } }],
  ])("ends as %s on %j", async (ending, reply) => {
    const { box } = await connected(() => reply)
    expect(await runOnce(box, { settings })).toMatchObject({ ending, tokens: null })
  })

  it.runIf(process.platform === "linux")("is refused, before any request, where its sandbox cannot start", async () => {
    const { box, api } = await connected()
    writeFiles(box.bin, { bwrap: deniedBwrap })
    expect((await runOnce(box, { settings })).message).toContain("sandbox cannot start here (bwrap: setting up uid map")
    expect(api.requests).toEqual([])
  })

  it("does not count a run that the API gave to another model", async () => {
    const { box } = await connected(undefined, { "openai-model": "another" })
    expect(await runOnce(box, { settings })).toMatchObject({
      ending: "infrastructure",
      detail: expect.stringContaining("-> another"),
    })
  })

  it("runs a provider's token command outside the sandbox", async () => {
    const { box, api } = await connected()
    const provider = `name = "m", base_url = "${api.url}/v1", auth = { command = "cat", args = ["token"] }`
    writeFiles(box.home, { ".codex/config.toml": `model_provider = "m"\nmodel_providers.m = { ${provider} }\n` })
    expect((await identify(box, settings)).remedy).toContain("auth.command")
    writeFiles(box.home, { ".codex/token": "printed-123456789\n" })
    expect((await runOnce(box, { settings })).ending).toBe("completed")
    expect(api.requests[0].headers.authorization).toBe("Bearer printed-123456789")
  })

  it("names a broken config.toml without quoting it", async () => {
    const { box } = await connected()
    writeFiles(box.home, { ".codex/config.toml": "key = PRIVATE" })
    const { message } = await identify(box, settings)
    expect(message).toContain("config.toml is not valid TOML")
    expect(message).not.toContain("PRIVATE")
  })
})

it("blames a timeout on Codex only when it was at work", () => {
  const endingAfter = (type) =>
    readCodexStream({ stdout: JSON.stringify({ type }), stderr: "", exitCode: null, timedOut: true, secs: 600 }, "", [])
      .ending
  expect(["item.started", "turn.started", "error"].map(endingAfter)).toEqual([
    "timeout",
    "infrastructure",
    "infrastructure",
  ])
})

it("waits out a rate limit that points to a billing page", () => {
  const message = "Rate limit reached for requests. Add a payment method on your account's billing page."
  const stdout = JSON.stringify({ type: "turn.failed", error: { message } })
  expect(readCodexStream({ stdout, stderr: "", exitCode: 1, timedOut: false, secs: 1 }, "", []).ending).toBe(
    "infrastructure",
  )
})

it.each([
  ["cat .agents/skills/*/SKILL.md", "---\nname: money\ndescription: Cents\n---\n", ["money"]],
  ["cd .agents/skills/money && nl SKILL.md", '1\t---\r\n2\tname: "money"\r\n', ["money"]],
  ["ls .agents/skills", "money\n", []],
  ["cat chart.yaml", "name: money\n", []],
])("sees what `%s` loads", (command, aggregated_output, skills) => {
  const item = { type: "command_execution", command, aggregated_output }
  const run = { stdout: JSON.stringify({ type: "item.completed", item }), stderr: "", exitCode: 0, secs: 1 }
  expect(readCodexStream(run, "", [{ name: "money" }]).loading.skills).toEqual(skills)
})
