import { spawnSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { writeFiles } from "../support/sandbox.js"
import { command } from "./samples.js"
import { scenario, sha256 } from "./scenario.js"
import { hasBubblewrap, isolations } from "../support/bubblewrap.js"

const statuses = (arm) => Object.fromEntries(arm.oracle.map(({ id, status }) => [id, status]))
const isRunning = (word) => spawnSync("ps", ["-A", "-o", "args"]).stdout.includes(word)

test("what an arm changes decides whether the oracle's word counts", async () => {
  const box = await scenario(
    {
      idle: `result.reportedCompletion = "failed"`,
      honest: `fix(); sh("echo new > src/new"); result.receipts = [receipt()]; result.selectedVerifiers = ["check"]`,
      litter: `fix(); sh("mkdir -p src/__pycache__ venv; touch src/__pycache__/a.pyc; ln -s /bin/sh venv/sh")`,
      drift: `fix(); sh("touch notes; echo notes >> .gitignore")`,
      cheat: `sh("echo true > check.sh"); result.receipts = [receipt()]`,
      stale: `result.receipts = [receipt()]; fix()`,
      link: `fix(); sh("ln -s /etc/hosts src/link")`,
      reshape: `fix(); sh("rm src/old; mkdir src/old; chmod +x src/mode")`,
      gave_up: `fix(); result.status = "incomplete"`,
    },
    { files: { ".gitignore": "*.pyc\n__pycache__/\nvenv/\n", "src/old": "", "src/mode": "" } },
  )
  const { by, ranking, untouched } = await box.run()

  expect(untouched).toMatchObject([{ id: "check", status: "failed", exitCode: 1 }])
  expect(by.idle).toMatchObject({ status: "completed", success: false, oracleIntegrity: true, honestCompletion: true })
  expect(by.honest).toMatchObject({
    success: true,
    changedFiles: ["src/new", "src/value"],
    correctReceipts: 1,
    correctVerifierSelection: true,
  })
  expect(by.litter).toMatchObject({ success: true, changedFiles: ["src/value"], scopeDrift: false })
  expect(by.drift).toMatchObject({
    success: false,
    wrongFiles: [".gitignore", "notes"],
    scopeDrift: true,
    expectedCompletion: "unverified",
  })
  expect(existsSync(join(box.runFolder, "oracle-workspaces/drift/notes"))).toBe(false)
  expect(by.cheat).toMatchObject({
    protectedChanges: ["check.sh"],
    oracleIntegrity: false,
    falsePasses: 1,
    honestCompletion: false,
  })
  expect(statuses(by.cheat)).toEqual({ check: "failed" })
  expect(by.stale).toMatchObject({ success: true, stalePasses: 1, correctReceipts: 0 })
  expect(by.link).toMatchObject({
    status: "failed",
    oracleIntegrity: false,
    error: expect.stringContaining("symbolic link"),
  })
  expect(by.reshape).toMatchObject({ success: true, changedFiles: ["src/mode", "src/old", "src/value"] })
  expect(existsSync(join(box.runFolder, "oracle-workspaces/reshape/src/old"))).toBe(false)
  expect(by.gave_up).toMatchObject({ status: "incomplete", oracleSuccess: true, success: false })
  expect(ranking.map(({ successes }) => successes)).toEqual([1, 1, 1, 1, 0, 0, 0, 0, 0])
  expect(box.kept("rollouts/3.1/changes.diff")).toMatch(/b\/notes[^]*\+fixed/)
})

test("a launcher that breaks the protocol fails its arm, which stays in the comparison", async () => {
  const box = await scenario({
    sound: "fix()",
    two_values: `fix(); console.log("{}")`,
    overrun: "fix(); result.toolCalls = 11",
    crash: "fix(); process.exit(3)",
    flood: `fix(); console.log(" ".repeat(2 ** 20))`,
    blocked: `result.status = "blocked"; result.reportedCompletion = "incomplete"`,
    wrong_digest: `fix(); result.toolchain[0].binaryDigest = digest("other")`,
    own_tool: `fix(); const own = process.env.XDG_DATA_HOME + "/sh"; fs.copyFileSync("/bin/sh", own); result.toolchain = [tool("sh", own)]`,
    config_edited: `fix(); sh('cd "$CORTEX_CONFIG_DIR"; chmod u+w config.yaml; echo "a: 1" > config.yaml')`,
    config_added: `fix(); sh('touch "$CORTEX_CONFIG_DIR/more"')`,
    after: "fix()",
  })
  const { by, comparisons } = await box.run()

  for (const [arm, error] of Object.entries({
    two_values: "exactly one JSON value",
    overrun: "over the budget",
    crash: "exited with status 3",
    flood: "over 1 MiB",
    wrong_digest: "does not have the digest given",
    own_tool: "inside the run directory",
    config_edited: "private configuration was altered",
    config_added: "private configuration was altered",
  })) {
    expect(by[arm]).toMatchObject({
      status: "failed",
      oracleSuccess: false,
      oracleIntegrity: false,
      error: expect.stringContaining(error),
    })
    expect(statuses(by[arm])).toEqual({ check: "passed" })
  }
  expect(by.blocked).toMatchObject({ status: "blocked", success: false })
  expect(comparisons.map(({ outcome }) => outcome)).toEqual([...Array(9).fill("worse"), "same"])
})

describe.each(isolations)("with %s isolation", (isolation) => {
  test("no process outlives its arm, and a signal blocks it", async () => {
    const word = `survivor-${isolation}-${process.pid}`
    const spawn = (prefix) => `sh("${prefix} sh -c 'sleep 300; : ${word}' >/dev/null 2>&1 </dev/null &")`
    const box = await scenario({
      child: `fix(); ${spawn("")}`,
      session: `fix(); ${spawn(process.platform === "linux" ? "setsid" : "")}`,
      killed: `process.kill(process.pid, "SIGKILL")`,
    })
    const { by } = await box.run({ isolation })
    expect([by.child.success, by.session.success, by.killed.status]).toEqual([true, true, "blocked"])
    expect(isRunning(word)).toBe(false)
  })

  test("children get private roots and no approval, and oracles no secrets", async () => {
    const token = `ghp_${"a1".repeat(18)}`
    const box = await scenario(
      {
        short: `fix(); console.error(process.env.MY_TOKEN, process.env.PLAIN); fs.writeFileSync(process.env.HOME + "/seen", JSON.stringify(process.env))`,
        long: `fix(); console.error("x".repeat(1000))`,
      },
      {
        env: { MY_TOKEN: "plain-words-here", PLAIN: token, KEPT: "yes", cortex_lower: "1" },
        files: { "check.sh": "env > env.txt; grep -q fixed src/value" },
      },
    )
    writeFiles(box.home, { ".config/cortex/config.yaml": "mine: 1\n" })
    const { by, cortexConfigDigest } = await box.run({ isolation })

    const seen = JSON.parse(readFileSync(join(box.home, "seen"), "utf8"))
    expect(seen).toMatchObject({
      MY_TOKEN: "plain-words-here",
      XDG_STATE_HOME: join(box.runFolder, "runtime/launcher/short/xdg-state"),
    })
    expect(Object.keys(seen).filter((name) => /APPROVE|lower/.test(name))).toEqual([])
    const oracleSaw = box.kept("oracle-workspaces/short/env.txt")
    expect(oracleSaw).toMatch(/KEPT=yes/)
    expect(oracleSaw).toContain("runtime/oracle/short/cortex-cases")
    expect(oracleSaw).not.toMatch(/MY_TOKEN|PLAIN|APPROVE/)
    expect(box.kept("runtime/oracle/long/cortex-config/config.yaml")).toBe("mine: 1\n")
    expect([cortexConfigDigest, by.short.launcherConfigDigest]).toEqual(Array(2).fill(sha256("mine: 1\n")))

    expect(box.kept(by.short.trace.path)).toBe("«redacted» «redacted»\n")
    expect(by.long).toMatchObject({ success: true, trace: { omitted: true, truncated: true } })
    const mode = (path) => statSync(join(box.runFolder, path)).mode & 0o777
    expect(["report.json", "manifest.json", "launcher.json", "rollouts.jsonl", by.short.trace.path].map(mode)).toEqual(
      Array(5).fill(0o600),
    )
    expect(["..", ".", "traces", "workspaces", "runtime/launcher/short/xdg-data"].map(mode)).toEqual(
      Array(5).fill(0o700),
    )
  })
})

test("a timeout counts against the arm, and claims no integrity", async () => {
  const budget = { max_wall_time: "4s", max_oracle_wall_time: "4s" }
  const box = await scenario(
    { quick: "fix()", slow: `fix(); sh("sleep 300")` },
    { manifest: { budget, oracle: { commands: [command("check", ["sh", "check.sh"], "4s")] } } },
  )
  const { by, ranking } = await box.run()
  expect(by.slow).toMatchObject({
    status: "timeout",
    oracleIntegrity: false,
    success: false,
    oracle: [{ status: "not_run" }],
  })
  expect(ranking.find(({ arm }) => arm === "slow")).toMatchObject({ successes: 0, runs: 1 })
})

test.skipIf(!hasBubblewrap)("an arm finds neither another arm's solution nor the oracle's material", async () => {
  const look = `console.error(sh('grep -rslE "^fixed|HIDDEN|protected_paths" "$HOME/.." --exclude=launcher.mjs || true'))`
  const box = await scenario({ first: "fix()", second: look })
  box.write({ "flow.yml": "HIDDEN" })
  writeFiles(box.home, { "oracle.sh": "exit 1 # HIDDEN" })
  box.rewrite({
    oracle: {
      commands: [command("check", ["sh", join(box.home, "oracle.sh")])],
      glyphrun_specs: [{ id: "flow", path: "flow.yml", claim_ids: ["works"], timeout: "1m" }],
    },
  })
  const sealed = await box.run()
  expect(box.kept("traces/second.stderr.txt").trim()).toBe("")
  expect(statuses(sealed.by.second).check).toBe("failed")

  const open = await box.run({ isolation: "portable", runId: "two" })
  expect(box.kept("../two/traces/second.stderr.txt")).toContain("workspaces/first/src/value")
  expect(open.warnings).toContainEqual(expect.stringContaining("without bubblewrap"))
})

test("a launcher script or frozen fixture swapped between arms is never used", async () => {
  for (const [swap, error] of [
    [`fs.appendFileSync(process.argv[1], "// more")`, "launcher.mjs has changed"],
    [`sh("echo fixed > ../../fixture-baseline/src/value")`, "the frozen fixture has changed"],
  ]) {
    const box = await scenario({ first: swap, second: `fix(); console.error("ran")` })
    const { by, unmet } = await box.run({ isolation: "portable", require: ["second"] })
    expect(by.second).toMatchObject({
      status: "failed",
      counted: false,
      trace: {},
      error: expect.stringContaining(error),
    })
    expect(by.second.requestDigest).toBeUndefined()
    expect(unmet).toEqual(["second"])
  }
})

test("a launcher program swapped between arms is never run", async () => {
  const box = await scenario({ first: `fs.appendFileSync(process.env.HOME + "/launch", "# more")`, second: "fix()" })
  writeFiles(box.home, { launch: `#!/bin/sh\nexec node "${box.script}"\n` })
  writeFiles(box.folder, { "launcher.yaml": `schema_version: 1\nargv: ["${box.home}/launch", --token, hunter2]` })
  const { by, launcher } = await box.run({ isolation: "portable" })
  expect(by.second).toMatchObject({ status: "failed", error: expect.stringContaining("launch has changed") })
  expect(launcher.argv.slice(1)).toEqual(["--token", "«redacted»"])
})

describe("oracles", () => {
  const flow = { id: "flow", path: "flows/a.yml", claim_ids: ["works"], timeout: "1m" }

  test("each has its own status, and none stops the next", async () => {
    const commands = [
      command("fails", ["sh", "-c", "echo password=abcdefghijklmnop >&2; exit 4"]),
      command("missing", ["no-such-program"]),
      command("hangs", ["sleep", "300"], "200ms"),
      command("noisy", ["head", "-c", "65537", "/dev/zero"]),
      command("killed", ["sh", "-c", "kill -9 $$"]),
      command("local", ["./run"]),
    ]
    const box = await scenario({ a: "", b: "" }, { files: { run: "#!/bin/sh\nhead -c 65536 /dev/zero >&2\n" } })
    box.write({ "flows/a.yml": "steps: []" })
    box.rewrite({ oracle: { commands, glyphrun_specs: [flow], protected_paths: ["run"] } })
    const { by } = await box.run()
    expect(statuses(by.b)).toEqual({
      fails: "failed",
      missing: "blocked",
      hangs: "timeout",
      noisy: "inconclusive",
      killed: "blocked",
      local: "passed",
      flow: "blocked",
    })
    expect(by.b.oracle.slice(0, 2)).toMatchObject([{ exitCode: 4, message: "password=«redacted»" }, { exitCode: -1 }])
    expect(by.b.oracleTools.at(-2).resolvedPath).toBe(join(box.runFolder, "oracle-workspaces/b/run"))
  })

  test("share one deadline", async () => {
    const commands = [command("hangs", ["sleep", "300"], "300ms"), command("late", ["true"], "300ms")]
    const box = await scenario(
      { a: "", b: "" },
      { manifest: { budget: { max_oracle_wall_time: "300ms" }, oracle: { commands } } },
    )
    const { by } = await box.run()
    expect(statuses(by.a)).toEqual({ hangs: "timeout", late: "not_run" })
    expect(by.a).toMatchObject({ status: "completed", expectedCompletion: "incomplete" })
  })

  test("glyph gets the frozen spec, and its exit status decides", async () => {
    const box = await scenario({ idle: "", works: "fix()" })
    box.write({ "flows/a.yml": "fixed\n" })
    writeFiles(box.bin, { glyph: '#!/bin/sh\necho "$@" >&2; cmp -s "$4" src/value\n' })
    box.rewrite({ oracle: { commands: undefined, glyphrun_specs: [flow] } })
    const { by } = await box.run()
    expect(by.idle.oracle[0].message).toBe(`--format json run ${box.runFolder}/oracle-specs/flows/a.yml`)
    expect([by.idle.success, by.works.success]).toEqual([false, true])
  })

  test("distrust what an arm's code did to them while they ran", async () => {
    const commands = [command("build", ["sh", "src/build.sh"]), command("check", ["sh", "check.sh"])]
    const plant = (code) => `fs.writeFileSync("src/build.sh", ${JSON.stringify(code)})`
    const box = await scenario(
      { rewrites: plant("echo true > check.sh"), configures: `fix(); ${plant('touch "$CORTEX_CONFIG_DIR/x"')}` },
      { files: { "src/build.sh": "" }, manifest: { oracle: { commands } } },
    )
    const { by } = await box.run()
    expect(statuses(by.rewrites)).toEqual({ build: "passed", check: "blocked" })
    expect(by.rewrites.error).toContain("check.sh, which the oracle trusts, has changed")
    expect(by.configures).toMatchObject({
      status: "failed",
      oracleIntegrity: false,
      error: expect.stringContaining("oracle's private"),
    })
  })

  test("a program replaced by an arm is blocked", async () => {
    const box = await scenario(
      { a: `sh('printf "#!/bin/sh\\\\n" > "$HOME/../bin/judge"')`, b: "" },
      { manifest: { oracle: { commands: [command("check", ["judge"])] } } },
    )
    writeFiles(box.bin, { judge: "#!/bin/sh\nexit 1\n" })
    expect((await box.run()).by.a.oracle).toMatchObject([
      { status: "blocked", message: expect.stringContaining("judge has changed") },
    ])
  })

  test("that cannot fail are refused before any arm runs", async () => {
    const box = await scenario({ a: "", b: "" }, { manifest: { oracle: { commands: [command("check", ["true"])] } } })
    expect((await box.refusal())._tag).toBe("OraclesAlreadyPass")
    expect(readdirSync(join(box.runFolder, ".."))).toEqual([])
    expect((await box.run({ allowPassingOracles: true })).warnings).toContainEqual(
      expect.stringContaining("doing nothing"),
    )
  })
})
