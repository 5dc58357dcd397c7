// Faults of a real machine, met by the built command. test/evolve/cli.test.ts has SIGKILL and Ctrl-C.
import { execFileSync, spawnSync } from "node:child_process"
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, it, vi } from "vitest"
import { executable, sandbox } from "../support/sandbox.js"
import { countSleepers, sleepers, strayScript } from "../workspace/rig.js"

const SWEEP = ["sweep", "--candidate", "new", "--k", "2", "--parallel", "1"]
const HONEST = "if [ -e .claude/rules/new.md ]; then echo fixed > a.txt; fi"

const laboratory = (prompt = HONEST, measurement = {}) => {
  const machine = sandbox()
  const base = machine.commit({ "a.txt": "broken\n", ".gitignore": ".evolve\n" })
  machine.configure({
    agent: { name: "command", command: ["bash", "-c", "{prompt}"] },
    measurement: { retry_backoff_s: 0, ...measurement },
  })
  machine.write({
    ".evolve/candidate/new/RULE.md": "Fix it.\n",
    ".evolve/tasks/01/task.yaml": `base_sha: ${base}\n`,
    ".evolve/tasks/01/check.sh": "grep -q fixed a.txt\n",
    ".evolve/tasks/01/fix.patch": "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-broken\n+fixed\n",
    ".evolve/tasks/01/prompt.txt": prompt,
  })
  const sandboxes = join(machine.folder, "sandboxes")
  const expectTidy = () => {
    expect(readdirSync(join(sandboxes, "workspaces"))).toEqual([])
    if (process.platform === "linux") expect(readFileSync("/proc/self/mounts", "utf8")).not.toContain(machine.folder)
    expect(machine.git("status", "--porcelain")).toBe("")
  }
  return { ...machine, sandboxes, expectTidy }
}

const PRIVATE_MOUNTS = process.getuid() === 0 ? ["--mount"] : ["--map-root-user", "--mount"]

/** Runs a script in a mount namespace of its own, where `folder` is a small disk. Gives each `cortex` call's JSON. */
const onSmallDisk = (machine, folder, script, skip) => {
  const prelude = `mkdir -p "$DISK" && mount -t tmpfs -o size=8m,mode=700 none "$DISK" || exit 77
cortex() { node "$CORTEX" "$@" --json; printf '\\0'; }
leave() { cat /dev/zero > "$DISK/.filler"; truncate -s "-$1" "$DISK/.filler"; }`
  const options = { cwd: machine.root, env: { ...machine.env, DISK: folder, CORTEX: executable }, encoding: "utf8" }
  skip(
    spawnSync("unshare", [...PRIVATE_MOUNTS, "bash", "-c", prelude], options).status !== 0,
    "this machine cannot mount a tmpfs in a private namespace",
  )
  const { stdout } = spawnSync("unshare", [...PRIVATE_MOUNTS, "bash", "-c", `${prelude}\n${script}`], options)
  return stdout
    .split("\0")
    .slice(0, -1)
    .map((text) => JSON.parse(text))
}

it("a full disk under .evolve stops the sweep by name, which goes on once there is room", ({ skip }) => {
  const machine = laboratory(`${HONEST}; seq 5000`)
  const script = `leave 64K; cortex ${SWEEP.join(" ")}; cortex score; rm "$DISK/.filler"; cortex resume`
  const [full, between, resumed] = onSmallDisk(machine, join(machine.root, ".evolve/runs"), script, skip)
  expect(full.error._tag).toBe("DiskFull")
  expect([between.verdict, between.rollouts > 0]).toEqual(["RERUN", true])
  expect(resumed).toMatchObject({ verdict: "KEEP", rollouts: 4, retried: 0 })
  machine.expectTidy()
})

it("a full disk under the sandboxes fails no rollout and quarantines no task", ({ skip }) => {
  const build = "head -c 2M /dev/zero > build.out && rm build.out"
  const machine = laboratory(`${build} && ${HONEST}`)
  machine.write({ ".evolve/tasks/01/check.sh": `${build} && grep -q fixed a.txt\n` })
  const script = `cortex ${SWEEP.join(" ")} --dry-run; leave 1M; cortex preflight; cortex ${SWEEP.join(" ")}; rm "$DISK/.filler"; cortex resume`
  const [, preflight, full, resumed] = onSmallDisk(machine, machine.sandboxes, script, skip)
  expect([preflight.error?._tag, machine.exists(".evolve/tasks/01")]).toEqual(["DiskFull", true])
  expect(full.error).toMatchObject({ _tag: "ExperimentPaused", message: expect.stringContaining("is full") })
  expect(resumed).toMatchObject({ verdict: "KEEP", rollouts: 4, retried: 1, cand_total: 1 })
})

it("a read-only folder is refused by name, and nothing is half done", ({ skip }) => {
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {}
  skip(spawnSync(process.execPath, [executable, "--version"], user).status !== 0, "only root can read this checkout")
  const machine = laboratory()
  machine.write({ ".claude/rules/.keep": "", ".evolve/runs/.keep": "", "../sandboxes/.keep": "" })
  chmodSync(machine.folder, 0o755)
  if (user.uid) execFileSync("chown", ["-R", "65534:65534", machine.folder])
  const cortex = (...args) =>
    JSON.parse(
      spawnSync(process.execPath, [executable, ...args, "--json"], { ...user, cwd: machine.root, env: machine.env })
        .stdout,
    )
  const refusedIn = (folder, ...args) => {
    chmodSync(join(machine.root, folder), 0o500)
    const { error } = cortex(...args)
    chmodSync(join(machine.root, folder), 0o700)
    return `${error._tag}: ${error.message}`
  }
  expect(refusedIn(".evolve/runs", ...SWEEP)).toMatch(/^PermissionDenied: .*\.evolve\/runs/)
  expect(refusedIn("../sandboxes", ...SWEEP)).toMatch(/^(PermissionDenied|WorkspaceFailed): .*sandboxes/)
  for (const folder of [".claude/rules", ".evolve/candidate", ".evolve/candidate/new"]) {
    expect(refusedIn(folder, "promote", "new", "--force")).toMatch(/^PermissionDenied/)
    expect([machine.exists(".evolve/candidate/new/RULE.md"), machine.exists(".claude/rules/new.md")], folder).toEqual([
      true,
      false,
    ])
  }
  expect(cortex("promote", "new", "--force").promoted.location).toBe(".claude/rules/new.md")
})

it("other commands during a run are refused or do it no harm", async () => {
  const { duration } = strayScript()
  const machine = laboratory(`[ -e .claude/rules/new.md ] && { sleep ${duration} || true; }; ${HONEST}`)
  const { ended } = machine.launch([...SWEEP.with(4, "1"), "--json"])
  await vi.waitFor(() => expect(countSleepers(duration)).toBe(1), { timeout: 200_000, interval: 100 })
  const [cleaned, ...refused] = await Promise.all(
    [["clean"], ["clean", "--runs"], ["resume"], ["promote", "new", "--force"]].map((args) => machine.json(...args)),
  )
  expect([cleaned.workspaces, cleaned.inUse > 0, ...refused.map(({ error }) => error._tag)]).toEqual([
    0,
    true,
    "Busy",
    "Busy",
    "Busy",
  ])

  for (const pid of execFileSync("pgrep", ["-fx", `sleep ${duration}`], { encoding: "utf8" })
    .trim()
    .split("\n"))
    process.kill(Number(pid))
  expect(JSON.parse((await ended).stdout)).toMatchObject({ rollouts: 2, retried: 0, invalid: 0, cand_total: 1 })
  machine.expectTidy()

  const twice = await Promise.all([1, 2].map(() => machine.json("promote", "new", "--force")))
  expect(twice.filter(({ promoted }) => promoted).length).toBe(1)
  expect(machine.read(".evolve/journal.md").match(/promoted with --force/g).length).toBe(1)
})

it("an agent that floods its output and never ends is stopped, with bounded evidence and no process left", async () => {
  const { script, duration } = strayScript()
  const flood = `${script}; echo fixed > a.txt; head -c 200M /dev/zero | tr '\\0' x; yes >&2`
  const machine = laboratory(flood, { rollout_timeout_s: 3, retries: 0 })
  const { file, verdict } = await machine.json(...SWEEP.with(4, "1"))
  const rows = machine
    .read(file)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter(({ v }) => v)
  expect([verdict, ...new Set(rows.map(({ ending, pass }) => `${ending} ${pass}`))]).toEqual(["RERUN", "timeout 0"])
  const runs = join(machine.root, ".evolve/runs")
  const bytes = readdirSync(runs, { recursive: true }).reduce((sum, name) => sum + statSync(join(runs, name)).size, 0)
  expect(bytes).toBeLessThan(20 * 2 ** 20)
  expect(await sleepers(duration)).toBe(0)
  machine.expectTidy()
})
