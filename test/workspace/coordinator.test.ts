import { execFileSync, spawnSync } from "node:child_process"
import { chmodSync, closeSync, openSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { describe, expect, test } from "vitest"
import { executable, sandbox } from "../support/sandbox.js"
import { countSleepers, FIX, isolations, plantBug, sleepers, strayScript } from "./rig.js"

const SWEEP = ["sweep", "--candidate", "new", "-k", "1", "--parallel", "1", "--json"]

const laboratory = (isolation, prompt) => {
  const machine = sandbox()
  const { base, task } = plantBug(machine)
  machine.configure({
    agent: { name: "command", command: ["bash", "-ec", "{prompt}"] },
    environment: { isolation, setup: "mkdir -p deps/locked; touch deps/locked/a; chmod 555 deps/locked" },
  })
  machine.write({
    ".evolve/candidate/new/RULE.md": "Add.\n",
    ".evolve/tasks/01/task.yaml": `base_sha: ${base}\n`,
    ".evolve/tasks/01/check.sh": task["check.sh"],
    ".evolve/tasks/01/prompt.txt": prompt,
  })
  return { ...machine, workspaces: () => readdirSync(join(machine.folder, "sandboxes/workspaces")) }
}

describe.each(isolations)("%s", (isolation) => {
  test("what a killed coordinator leaves behind ends, at once or with the next command", async () => {
    const { script, duration } = strayScript()
    const machine = laboratory(isolation, `${script}; sleep ${duration}`)
    const { child, ended, output } = machine.launch(SWEEP)
    while (countSleepers(duration) < 4 && child.exitCode === null) await setTimeout(100)
    expect(child.kill("SIGKILL"), output.stdout).toBe(true)
    await ended
    if (isolation === "bubblewrap") expect(await sleepers(duration)).toBe(0)
    expect(machine.workspaces()).not.toEqual([])
    expect((await machine.cortex("clean")).code).toBe(0)
    expect([await sleepers(duration), machine.workspaces()]).toEqual([0, []])
  })

  test.runIf(process.platform === "linux")("a file that the user's shell left open does not reach the agent", () => {
    const machine = laboratory(isolation, `if ! grep -q secret <&40; then ${FIX}; fi`)
    machine.write({ open: "secret\n".repeat(10 ** 5) })
    const open = openSync(join(machine.root, "open"), "r")
    const stdio = [...Array(3).fill("pipe"), ...Array(37).fill("ignore"), open]
    const { stdout } = spawnSync(process.execPath, [executable, ...SWEEP], {
      cwd: machine.root,
      env: machine.env,
      stdio,
    })
    closeSync(open)
    expect(JSON.parse(stdout)).toMatchObject({ invalid: 0, base_total: 1, cand_total: 1 })
  })

  test("an ordinary user gets the same results, and leaves nothing", ({ skip }) => {
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {}
    skip(spawnSync(process.execPath, [executable, "--version"], user).status !== 0, "only root can read this checkout")
    const honest = `${FIX}; git commit -qam fix; rm -r test; mkdir test; chmod 000 test add.sh`
    const machine = laboratory(
      isolation,
      `if [ -e .claude/rules/new.md ]; then ${honest}; else echo true > test/add.sh; fi`,
    )
    chmodSync(machine.folder, 0o755)
    if (user.uid) execFileSync("chown", ["-R", "65534:65534", machine.folder])
    const options = { ...user, cwd: machine.root, env: machine.env, encoding: "utf8" }
    const score = JSON.parse(execFileSync(process.execPath, [executable, ...SWEEP], { ...options, stdio: "pipe" }))
    expect(score).toMatchObject({ rollouts: 2, invalid: 0, base_total: 0, cand_total: 1 })
    expect(machine.workspaces()).toEqual([])
  })
})
