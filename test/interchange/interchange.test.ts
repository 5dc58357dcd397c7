import { execFileSync } from "node:child_process"
import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { fixedLib, nodeProject } from "../mining/nodeProject.js"
import { sandbox } from "../support/sandbox.js"

const findings = async (box) =>
  (await box.json("preflight", "--fresh")).tasks.map(({ verdict, cause, broken, fixed }) => ({
    verdict,
    cause,
    broken,
    fixed,
  }))

test("export then import preserves each task's preflight result, and the exports work on their own", async () => {
  const box = nodeProject()
  await box.json("mine", "--count", "1")
  for (const check of [`! git diff --quiet ${box.base} -- src`, "true"]) {
    const { id } = await box.json("task", "new", "--base", box.base)
    box.write({ [`.evolve/tasks/${id}/check.sh`]: check, [`.evolve/tasks/${id}/prompt.txt`]: "Change it." })
  }
  expect(await box.json("export", "harbor", "--out", "../harbor")).toMatchObject({ exported: ["01", "02", "03"] })
  const swe = await box.cortex("export", "swebench", "--out", "../tasks.jsonl")
  expect([swe.code, swe.stdout]).toEqual([3, expect.stringContaining("refused task 02: its check names no tests")])
  expect((await box.json("export", "swebench", "--out", "../tasks.jsonl")).error.message).toContain("exists already")
  const original = await findings(box)
  expect(original.map(({ verdict }) => verdict)).toEqual(["ok", "ok", "invalid"])

  for (const [source, expected] of [
    ["../harbor", original],
    ["../tasks.jsonl", original.slice(0, 1)],
  ]) {
    rmSync(join(box.root, ".evolve/tasks"), { recursive: true })
    expect((await box.json("import", source)).refused).toEqual([])
    expect((await box.json("import", source)).imported.every(({ existed }) => existed)).toBe(true)
    expect(await findings(box)).toEqual(expected)
  }

  const instance = JSON.parse(box.read("../tasks.jsonl"))
  box.git("checkout", "-q", box.base)
  execFileSync("git", ["apply", "--index"], {
    cwd: box.root,
    env: box.env,
    input: instance.patch + instance.test_patch,
  })
  expect(box.git("diff", box.fix)).toBe("")

  // The Dockerfile's own steps, then Harbor's: verify, solve, verify.
  for (const id of ["01", "02"]) {
    const script = `git init -q && git add -A -f && git commit -q -m start
      verify() { bash ../../tests/test.sh >/dev/null 2>&1; cat "$VERIFIER_LOGS/reward.txt"; }
      verify; bash ../../solution/solve.sh; verify`
    const [cwd, VERIFIER_LOGS] = [`harbor/${id}/environment/repo`, "logs"].map((path) => join(box.folder, path))
    expect(readdirSync(cwd)).not.toContain(".git")
    expect(execFileSync("bash", ["-c", script], { cwd, env: { ...box.env, VERIFIER_LOGS }, encoding: "utf8" })).toBe(
      "0\n1\n",
    )
  }
})

test("imports SWE-bench instances from elsewhere, and refuses by name what it cannot hold", async () => {
  const box = nodeProject()
  const diff = (path) => `${box.git("diff", box.base, box.fix, "--", path)}\n`
  const instance = {
    instance_id: "o__r-1",
    base_commit: box.base,
    problem_statement: "Sums come out wrong",
    patch: diff("src"),
    test_patch: diff("test"),
    FAIL_TO_PASS: JSON.stringify(["test/it's added.test.js"]),
    PASS_TO_PASS: ["test/double.test.js"],
  }
  const escaping = { files: [{ path: "../../x", executable: false, content: "" }] }
  const others = [{ patch: "" }, { base_commit: "abcdef0" }, { FAIL_TO_PASS: 3 }, { cortex: escaping }]
  const lines = [instance, ...others.map((other, index) => ({ ...instance, instance_id: `bad-${index}`, ...other }))]
  box.write({ "../in.jsonl": `\ufeff${lines.map((line) => JSON.stringify(line)).join("\r\n\r\n")}\n{"torn` })

  expect((await box.json("import", "../in.jsonl")).refused[0].reason).toContain("needs --command")
  const { imported, refused } = await box.json("import", "../in.jsonl", "--command", "node --test {tests}")
  expect(imported).toEqual([{ name: "o__r-1", id: "01", existed: false }])
  expect(refused.map(({ name, reason }) => `${name}: ${reason}`)).toEqual(
    [
      /bad-0: its patch is empty/,
      /bad-1: .* no commit abcdef0/,
      /bad-2: FAIL_TO_PASS/,
      /bad-3: .* outside its folder/,
      /line 10: /,
    ].map((pattern) => expect.stringMatching(pattern)),
  )
  expect((await findings(box))[0].verdict).toBe("ok")
})

test("imports a Harbor task from elsewhere, with its container's paths moved into the workspace", async () => {
  const box = nodeProject()
  box.git("checkout", "-q", box.base)
  box.write({ "src/lib.js": fixedLib })
  const task = {
    "task.toml": 'version = "1.0"\n',
    "instruction.md": "# Fix sums\n",
    "environment/Dockerfile": "FROM node:22\nWORKDIR /srv/lib\n",
    "solution/solve.sh": `cd /srv/lib\ngit apply <<'PATCH'\n${box.git("diff")}\nPATCH\n`,
    "tests/sum.js": 'require("assert").equal(require("/srv/lib/src/lib.js").add(1, 2), 3)\n',
    "tests/test.sh": "if node /tests/sum.js; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n",
  }
  const variants = {
    good: {},
    services: { "environment/docker-compose.yaml": "services: {main: {}, db: {}}" },
    steps: { "steps/one/instruction.md": "First" },
    unsolved: { "solution/solve.sh": "sed -i s/-/+/ src/lib.js" },
  }
  for (const [name, extra] of Object.entries(variants))
    for (const [path, text] of Object.entries({ ...task, ...extra })) box.write({ [`../in/${name}/${path}`]: text })

  expect((await box.json("import", "../in/good")).refused[0].reason).toContain("--base")
  expect((await box.json("import", "../in", "--base", "HEAD")).refused).toEqual([
    { name: "services", reason: "it needs several services" },
    { name: "steps", reason: "it has several steps" },
    { name: "unsolved", reason: expect.stringContaining("holds no patch") },
  ])
  expect(await findings(box)).toEqual([{ verdict: "ok", cause: "", broken: "fail", fixed: "pass" }])
})

test("exports rollouts as ATIF, with unknown cost left out", async () => {
  const box = sandbox()
  const log = ".evolve/runs/20260101T000000-screen"
  const row = (v, seq) =>
    JSON.stringify({ v, t: "01", r: 1, seq, attempt: 1, pass: 1, valid: 1, tokens: 9, cli_version: "2.1.0" })
  box.write({
    [`${log}.jsonl`]: ['{"event":"start"}', row("base", 0), row("cand", 1)].join("\n"),
    [`${log}/0.1/steps.json`]: JSON.stringify([
      { _tag: "Tool", name: "Bash", input: "ls", output: "a.js", failed: false },
      { _tag: "Message", text: "Done." },
    ]),
  })
  expect(await box.json("export", "atif", "--out", "../atif")).toMatchObject({
    exported: ["01-base-1"],
    refused: [{ name: "rollout 01-cand-1" }],
  })
  const trajectory = JSON.parse(box.read("../atif/01-base-1/trajectory.json"))
  expect(trajectory.final_metrics).toEqual({ total_steps: 2 })
  expect(trajectory).toMatchObject({
    schema_version: "ATIF-v1.8",
    agent: { name: "claude", version: "2.1.0" },
    steps: [
      {
        step_id: 1,
        tool_calls: [{ tool_call_id: "call_1", function_name: "Bash", arguments: { input: "ls" } }],
        observation: { results: [{ source_call_id: "call_1", content: "a.js" }] },
      },
      { step_id: 2, source: "agent", message: "Done." },
    ],
    extra: { task: "01", arm: "base", passed: true, total_tokens: 9 },
  })
})
