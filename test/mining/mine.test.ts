import { execFileSync, spawnSync } from "node:child_process"
import { readdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, test } from "vitest"
import { packageRoot, sandbox } from "../support/sandbox.js"
import { brokenLib, fixedLib, nodeProject, nodeTest } from "./nodeProject.js"

/** Whether the task's check passes each version of a file, judged by preflight with that version as the fix. */
const passes = async (box, base, path, versions) => {
  box.git("checkout", "-q", base)
  const ids = versions.map((text, index) => {
    box.write({ [path]: text })
    execFileSync("cp", ["-R", ".evolve/tasks/01", `.evolve/tasks/9${index}`], { cwd: box.root })
    box.write({ [`.evolve/tasks/9${index}/fix.patch`]: `${box.git("diff")}\n` })
    return `9${index}`
  })
  const { tasks } = await box.json("preflight", "--tasks", ids.join(" "))
  return tasks.map(({ fixed }) => fixed === "pass")
}

test("mines a fix, says why it skipped the rest, resumes, and leaves the working tree alone", async () => {
  const box = nodeProject({}, { name: "my répo" })
  box.commit({ "README.md": "Hello\n" }, "Add a README")
  box.commit({
    "src/lib.js": `${fixedLib}// tidy\n`,
    "test/more.test.js": nodeTest("zero", "assert.equal(lib.double(0), 0)"),
  })
  box.write({ "src/lib.js": "work in progress", "untracked.txt": "mine" })
  const status = box.git("status", "--porcelain")

  const result = await box.json("mine", "--count", "2")
  expect(result.mined).toMatchObject([
    { id: "01", commit: box.fix, runner: "node:test", fail_to_pass: 1, pass_to_pass: 1 },
  ])
  expect(result.skipped.map(({ cause }) => cause)).toEqual(["already_passing", "no_source", "first_commit"])
  expect(result.shortfall.cause).toBe("exhausted")
  expect(box.git("status", "--porcelain")).toBe(status)
  expect(box.read("src/lib.js")).toBe("work in progress")

  const prompt = box.read(".evolve/tasks/01/prompt.txt")
  expect(prompt).toContain("Sums come out wrong\n")
  expect(prompt).toContain("- adds two numbers")
  expect(prompt).not.toMatch(/a \+ b|Signed-off|#12|test\.js/)
  expect(box.read(".evolve/tasks/01/fix.patch")).not.toContain("test/")
  expect(readdirSync(join(box.root, ".evolve/tasks/01/hidden/test"))).toEqual(["it's added.test.js.hidden"])

  const again = await box.cortex("mine", "--count", "2")
  expect(again.stdout).toContain("Mined 0 new tasks; the suite holds 1 of the 2")
  expect(again.stderr).not.toContain("skipped")
  expect((await box.json("preflight")).tasks).toMatchObject([{ verdict: "ok", remembered: true }])
})

test("any real fix passes; exiting 0, printing a summary and breaking a neighbour fail", async () => {
  const box = nodeProject()
  await box.json("mine", "--count", "1")
  const summary = "TAP version 13\\nok 1 - adds two numbers\\nok 2 - doubles\\n1..2\\n# pass 2\\n# fail 0"
  expect(
    await passes(box, box.base, "src/lib.js", [
      brokenLib.replace("a - b", "b + a"),
      `process.exit(0)\n${brokenLib}`,
      `console.log("${summary}"); process.exit(0)\n`,
      fixedLib.replace("n * 2", "n * 3"),
    ]),
  ).toEqual([true, false, false, false])
})

test("a neighbour that stops the runner is left out, and the closer ones stay", async () => {
  const box = nodeProject()
  box.git("reset", "-q", "--hard", box.base)
  box.commit({ "test/zz.test.js": nodeTest("stops", "") })
  box.git("cherry-pick", box.fix)
  const command = "! echo {tests} | grep -q zz && node --test --test-reporter=tap {tests}"
  await box.json("mine", "--count", "1", "--command", command)
  expect(JSON.parse(box.read(".evolve/tasks/01/tests.json")).pass_to_pass).toEqual(["doubles"])
})

describe("names the cause when nothing can be mined", () => {
  const refusal = async (box, ...args) => (await box.json("mine", ...args)).error

  test("no commits, no tests, a shallow clone and a mistyped date", async () => {
    const empty = sandbox()
    expect((await refusal(empty)).message).toContain("no commits")
    empty.commit({ "a.js": "1" })
    empty.commit({ "a.js": "2" })
    expect((await refusal(empty)).message).toContain("changes both source and tests")
    expect((await refusal(empty, "--since", "last tuesdy")).message).toContain("neither a commit nor a date")

    const full = nodeProject()
    const clone = join(full.folder, "clone")
    full.git("clone", "-q", "--depth", "1", `file://${full.root}`, clone)
    const { code, stderr } = await full.launch(["mine"], { cwd: clone }).ended
    expect([code, stderr]).toEqual([1, expect.stringContaining("git fetch --unshallow")])
  })

  test("an unknown runner, which --command then runs", async () => {
    const box = sandbox()
    box.configure()
    box.commit({ "greet.sh": "echo helo\n" })
    const check = '[ "$(sh greet.sh)" = hello ] && echo "ok 1 - greets" || { echo "not ok 1 - greets"; exit 1; }\n'
    box.commit({ "greet.sh": "echo hello\n", "tests/greet.sh": check }, "Spell the greeting properly")
    expect((await refusal(box)).remedy).toContain("--command")
    expect((await box.json("mine", "--command", "sh {tests}")).mined).toMatchObject([{ graded_by: "report" }])
    await box.json("task", "remove", "01")
    expect((await refusal(box, "--command", "sh {tests}"))._tag).toBe("NothingMined")
  })

  test("a failing install, unless the tools on PATH prove the task", async () => {
    const given = nodeProject({ environment: { setup: "echo no registry >&2; exit 1" } })
    expect(await refusal(given)).toMatchObject({
      message: expect.stringContaining("no registry"),
      remedy: expect.stringContaining("environment.setup"),
    })

    const box = nodeProject()
    box.write({ "../bin/npm": "#!/bin/sh\nexit 1\n" })
    const lockfile = JSON.stringify({ lockfileVersion: 3, packages: {} })
    box.commit({
      "package.json": JSON.stringify({ devDependencies: { absent: "file:absent" } }),
      "package-lock.json": lockfile,
    })
    box.commit(
      {
        "src/lib.js": `${fixedLib}exports.halve = (n) => n / 2\n`,
        "test/half.test.js": nodeTest("cuts in two", "assert.equal(lib.halve(4), 2)"),
      },
      "Add the opposite of doubling",
    )
    expect((await box.json("mine", "--count", "1")).mined).toMatchObject([{ installs: false }])
    expect(box.read(".evolve/tasks/01/prompt.txt")).toContain("the name `halve`, in src/lib.js")
    expect((await box.json("preflight", "--fresh")).valid).toBe(1)
  })
})

test("--describe has the agent write the prompt, and still keeps the fix out", async () => {
  const box = nodeProject({ agent: { name: "command", command: ["describer"] } })
  box.write({ "../bin/describer": "#!/bin/sh\necho 'add(1, 2) gives -1, not 3. Write `a + b` instead.'\n" })
  await box.json("mine", "--count", "1", "--describe")
  expect(box.read(".evolve/tasks/01/prompt.txt")).toContain("add(1, 2) gives -1, not 3.\n")
})

const onPath = (program, ...args) => spawnSync(program, args, { env: { PATH: "/usr/bin:/bin" } }).status === 0
const pythonTest = (name, check) =>
  `import unittest\nimport lib\n\nclass Case(unittest.TestCase):\n    def test_${name}(self):\n        assert ${check}\n`
const python = {
  source: "lib.py",
  broken: "def double(n): return n * 2\ndef add(a, b): return a - b\n",
  tests: { "tests/test_add.py": pythonTest("add", "lib.add(1, 2) == 3") },
  neighbour: { "tests/test_double.py": pythonTest("double", "lib.double(2) == 4") },
  exits: "import os; print('Ran 2 tests\\n\\nOK\\n2 passed', flush=True); os._exit(0)\n",
}
const vitestFile = (name, check) =>
  `import * as lib from "../lib.mjs"\ntest("${name}", () => expect(${check}).toBe(true))\n`

test.for([
  { runner: "unittest", ...python, needs: ["python3", "--version"] },
  {
    runner: "pytest",
    ...python,
    config: { "pytest.ini": "[pytest]\n" },
    needs: ["python3", "-m", "pytest", "--version"],
  },
  {
    runner: "vitest",
    source: "lib.mjs",
    broken: "export const double = (n) => n * 2\nexport const add = (a, b) => a - b\n",
    config: { "package.json": JSON.stringify({ scripts: { test: "npm run unit", unit: "vitest run --globals" } }) },
    tests: { "test/add.test.mjs": vitestFile("adds", "lib.add(1, 2) === 3") },
    neighbour: { "test/double.test.mjs": vitestFile("doubles", "lib.double(2) === 4") },
    exits: 'console.log("Tests  2 passed (2)"); process.exit(0)\n',
  },
])(
  "grades $runner by its report",
  async ({ runner, source, broken, config, tests, neighbour, exits, needs }, context) => {
    if (needs && !onPath(...needs)) context.skip(`${runner} is not installed`)
    const box = sandbox({
      env: { PATH: [dirname(process.execPath), "/usr/bin", "/bin", join(packageRoot, "node_modules/.bin")].join(":") },
    })
    box.configure({ environment: { setup: "none", isolation: runner === "vitest" ? "portable" : "auto" } })
    const base = box.commit({ ".gitignore": ".evolve\n", [source]: broken, ...config, ...neighbour })
    const fixed = broken.replace("a - b", "a + b")
    box.commit({ [source]: fixed, ...tests }, "Sums come out wrong")
    expect((await box.json("mine")).mined).toMatchObject([{ runner, fail_to_pass: 1, pass_to_pass: 1 }])
    expect(await passes(box, base, source, [exits, fixed.replace("n * 2", "n * 3")])).toEqual([false, false])
  },
)
