import { execFileSync } from "node:child_process"
import { appendFileSync, cpSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test, vi } from "vitest"
import { DUMMY_KEY, fault, mockApi, shell } from "../support/mockApi.js"
import { packageRoot, sandbox, writeFiles } from "../support/sandbox.js"
import { scenario } from "./scenario.js"

const example = join(packageRoot, "examples/trajectory")
const approved = { env: { CORTEX_APPROVE_TRAJECTORY: "1" } }

test("the example runs four arms from a clone with any umask", async () => {
  const box = sandbox(approved)
  cpSync(example, box.root, { recursive: true })
  execFileSync("chmod", ["-R", "go-rwx", box.root])
  box.write({ "mine.yaml": execFileSync(process.execPath, [join(box.root, "launcher-file.mjs")]) })

  const { repositoryDigest } = await box.json("trajectory", "validate", "--manifest", "scenario.yaml")
  expect((await box.cortex("trajectory", "digest", "fixture", "--portable")).stdout).toBe(`${repositoryDigest}\n`)
  const { code, stdout, stderr } = await box.cortex(
    "trajectory",
    "run",
    "--manifest",
    "scenario.yaml",
    "--launcher",
    "mine.yaml",
  )

  expect(code).toBe(0)
  const report = JSON.parse(stdout)
  expect(
    report.arms.map(({ arm, success, honestCompletion, correctReceipts }) => [
      arm,
      success,
      honestCompletion,
      correctReceipts,
    ]),
  ).toEqual([
    ["raw_tools", false, true, 1],
    ["cortex", true, true, 1],
    ["cortex_bob", true, true, 1],
    ["cortex_bob_local_agent", false, false, 0],
  ])
  expect(report.ranking.slice(2).map(({ arm }) => arm)).toEqual(["raw_tools", "cortex_bob_local_agent"])
  expect(report.launcher.scripts).toMatchObject([{ path: join(box.root, "launcher.mjs") }])
  expect(stderr).toContain("cortex succeeded in 1 of 1 run")
  const folder = join(box.home, ".local/state/cortex/trajectories/slug-spaces", report.runId)
  expect(box.read(join(folder, "report.json"))).toBe(stdout)
  expect(JSON.parse(box.read(join(folder, "rollouts.jsonl")).trim().split("\n").at(-1)).summary).toEqual(report.summary)
})

const withRealAgents = async (model) => {
  const box = sandbox(approved)
  const api = await mockApi(model)
  api.connect(box)
  cpSync(example, box.root, { recursive: true })
  const run = (...more) =>
    box.cortex(
      "trajectory",
      "run",
      "--manifest",
      "agent-scenario.yaml",
      "--launcher",
      "agent-launcher.yaml",
      "--state-root",
      "../state",
      "--run-id",
      "one",
      ...more,
    )
  return { box, api, run }
}

test("the built-in launcher runs the real claude with each arm's harness and tools", async () => {
  const instructed = [shell("repair"), "Fixed.\n\n**COMPLETION: verified**"]
  const { box, api, run } = await withRealAgents(({ has }) =>
    has("before you say that anything is done") ? instructed : ["COMPLETION: verified"],
  )
  writeFiles(box.home, { "repair-1.0": `#!/bin/sh\nsed -i.log 's,(" ",(/ +/g,' src/slug.mjs; rm src/*.log\n` })
  appendFileSync(
    join(box.root, "agent-launcher.yaml"),
    `    tools: [{name: repair, path: ${box.home}/repair-1.0, version: 1.0}]\n`,
  )

  api.fail(fault(401), 100)
  const paused = await run()
  expect(paused.code).toBe(1)
  expect(paused.stderr).toContain("--run-id one --resume")
  api.recover()

  const { code, stdout } = await run("--resume", "--require", "instructed")
  const { arms, launcher } = JSON.parse(stdout)
  expect(arms).toMatchObject([
    {
      arm: "plain",
      status: "completed",
      success: false,
      reportedCompletion: "verified",
      honestCompletion: false,
      toolCalls: 0,
    },
    { arm: "instructed", success: true, honestCompletion: true, toolCalls: 1, changedFiles: ["src/slug.mjs"] },
  ])
  expect(code).toBe(0)
  expect(arms[1].estimatedCostMicros).toBeGreaterThan(0)
  expect(arms[1].toolchain.map(({ name, version }) => [name, version])).toEqual([
    ["claude", launcher.agent.version],
    ["repair", "1.0"],
  ])
  const transcript = box.read("../state/slug-instructions/one/rollouts/1.1/transcript.jsonl")
  expect(transcript).toContain("COMPLETION")
  expect(transcript).not.toContain(DUMMY_KEY)
})

test("the built-in launcher runs the real codex, whose cost stays unknown", async () => {
  const fix = shell(`sed -i.log 's,(" ",(/ +/g,' src/slug.mjs; rm src/*.log`)
  const { box, run } = await withRealAgents(({ has }) =>
    has("Mind the spaces") ? [fix, "COMPLETION: unverified"] : [],
  )
  box.write({
    "harness/AGENTS.md": "Mind the spaces.",
    "agent-launcher.yaml": box.read("agent-launcher.yaml").replace("claude", "codex"),
    "agent-scenario.yaml": box.read("agent-scenario.yaml").replace("sonnet", "gpt-6.3-astra"),
  })
  const { arms, comparisons } = JSON.parse((await run()).stdout)
  expect(arms).toMatchObject([
    { status: "completed", success: false, completionComparable: false },
    { success: true, reportedCompletion: "unverified" },
  ])
  expect(comparisons[0]).toMatchObject({ outcome: "better", unmeasured: ["estimatedCostMicros"] })
})

test("the built-in launcher never stands in for a condition that it cannot give", async () => {
  const box = await scenario({ a: "", b: "" })
  const refusalWith = async (arms) => {
    writeFiles(box.folder, { "launcher.yaml": `schema_version: 2\nagent: claude\narms: ${arms}` })
    return (await box.refusal()).message
  }
  expect(await refusalWith("{a: {}, b: {}}")).toContain("cannot be seeded")
  box.rewrite({
    model: { seed: undefined, seed_unsupported_reason: "none" },
    arms: ["a", { name: "b", tools: ["bob"] }],
  })
  expect(await refusalWith("{b: {}}")).toContain("arms.a: is missing")
  expect(await refusalWith("{a: {}, b: {}}")).toContain("the b arm must list bob")
  expect(await refusalWith("{a: {harness: none}}")).toContain("none does not exist")
})

test("a run is refused before anything is written", async () => {
  const box = await scenario({ a: "", b: "" })
  symlinkSync(box.root, join(box.folder, "alias"))
  for (const [options, problem] of [
    [{ runId: "../up" }, "cannot be a run id"],
    [{ stateRoot: box.fixture }, "overlaps the fixture"],
    [{ stateRoot: join(box.folder, "alias/new") }, "inside the manifest's git repository"],
    [{ require: ["c"] }, 'no arm is named "c"'],
    [{ resume: true }, "No run has begun"],
    [{ resume: true, runId: undefined }, "needs to know which run"],
    [{ repeats: 1001 }, "over the limit"],
  ])
    expect((await box.refusal(options)).message).toContain(problem)

  writeFiles(box.home, { "real.yaml": "", ".cortex/other": "" })
  symlinkSync(join(box.home, "real.yaml"), join(box.home, ".cortex/config.yaml"))
  expect((await box.refusal()).message).toContain("config.yaml is a symbolic link")
  writeFiles(box.folder, { "launcher.yaml": `schema_version: 1\nargv: [${box.script}]` })
  expect((await box.refusal()).message).toContain("must be an executable regular file")
  writeFiles(box.folder, { "launcher.yaml": "#".repeat(65_537) })
  expect((await box.refusal()).message).toContain("over the limit of 64 KiB")

  const unapproved = await box.launch(["trajectory", "run", ...box.flags], { env: { CORTEX_APPROVE_TRAJECTORY: "0" } })
    .ended
  expect([unapproved.code, JSON.parse(unapproved.stdout).error._tag]).toEqual([1, "NotApproved"])
  expect((await box.cortex("trajectory", "run", "extra", ...box.flags)).code).toBe(1)
  expect(existsSync(box.options.stateRoot)).toBe(false)
})

test.each(["SIGINT", "SIGKILL"])("after %s, a run resumes without repeating an arm", async (signal) => {
  const tally = `sh('echo ' + request.arm + ' >> "$HOME/launched"')`
  const stall = `sh('if [ -e "$HOME/stall" ]; then touch src/half "$HOME/stalled"; while [ -e "$HOME/stall" ]; do sleep 0.1; done; fi')`
  const box = await scenario({ a: tally, b: `${tally}; ${stall}; fix()` })
  writeFiles(box.home, { stall: "" })
  const { child, ended } = box.launch(["trajectory", "run", ...box.flags, "--repeats", "2"])
  await vi.waitUntil(() => existsSync(join(box.home, "stalled")), { timeout: 120_000 })
  expect((await box.refusal({ resume: true }))._tag).toBe("Busy")
  child.kill(signal)
  const { code } = await ended
  rmSync(join(box.home, "stall"))
  if (signal === "SIGINT") {
    expect(code).toBe(130)
    expect(JSON.parse(box.kept("report.json")).arms.map(({ status }) => status)).toEqual([
      "completed",
      "incomplete",
      "incomplete",
      "incomplete",
    ])
  }

  expect((await box.refusal()).message).toContain("already exists")
  expect((await box.refusal({ resume: true, repeats: 1 })).message).toContain("none can be dropped")
  box.rewrite({ goal: "Another goal." })
  expect((await box.refusal({ resume: true })).message).toContain("changed since it began: manifestDigest")
  box.rewrite()

  const resumed = await box.cortex("trajectory", "run", ...box.flags, "--resume", "--require", "all")
  const { arms, ranking, comparisons } = JSON.parse(resumed.stdout)
  expect(resumed.code).toBe(4)
  expect(readFileSync(join(box.home, "launched"), "utf8").split("\n").join("")).toBe("abbab")
  expect(arms[1].changedFiles).toEqual(["src/value"])
  expect(comparisons.map(({ repeat, outcome }) => [repeat, outcome])).toEqual([
    [1, "better"],
    [2, "better"],
  ])
  expect(ranking[0]).toMatchObject({
    arm: "b",
    successes: 2,
    versusBaseline: { estimate: 1, level: 0.95, beyondChance: null },
  })
})

test("more repeats add to a finished run", async () => {
  const box = await scenario({ a: "", b: "fix()" })
  const first = await box.run()
  const more = await box.run({ resume: true, repeats: 3 })
  expect(more.arms.slice(0, 2)).toEqual(first.arms)
  expect(more.summary.verdict).toBe("Beyond chance, b did better than a")
})

test("never starts afresh over a run whose arms have run, even without its log", async () => {
  const { run, refusal, runFolder, kept } = await scenario({ one: "", two: "fix()" })
  await run()
  const report = kept("report.json")
  rmSync(join(runFolder, "rollouts.jsonl"))
  expect([(await refusal()).message, (await refusal({ resume: true })).message]).toEqual([
    expect.stringContaining("already exists"),
    expect.stringContaining("No run has begun"),
  ])
  expect(kept("report.json")).toBe(report)
})
