import { readdirSync, readFileSync, symlinkSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { rule } from "../support/fakeShop.js"
import { sandbox } from "../support/sandbox.js"

const eventually = (condition) => vi.waitFor(condition, { timeout: 120_000, interval: 50 })

/** Counts agent runs from outside their sandboxes, and can hold them up. */
const turnstile = async () => {
  const gate = { runs: 0, openUpTo: Infinity, waiting: 0 }
  const server = createServer((_, response) => (++gate.runs <= gate.openUpTo ? response.end() : gate.waiting++))
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))
  onTestFinished(() => void (server.closeAllConnections(), server.close()))
  return Object.assign(gate, { port: server.address().port })
}

const repository = async (settings = {}) => {
  const repo = sandbox({ name: "my repo é" })
  const gate = await turnstile()
  const ids = ["01", "02"]
  const base = repo.commit(Object.fromEntries(ids.map((id) => [`src/${id}.txt`, "broken\n"])))
  for (const id of ids) {
    repo.write({
      [`.evolve/tasks/${id}/task.yaml`]: `id: ${id}\ntitle: Part ${id}: mend it\nbase_sha: ${base.slice(0, 7)}\n`,
      [`.evolve/tasks/${id}/prompt.txt`]: id,
      [`.evolve/tasks/${id}/check.sh`]: `grep -q fixed src/${id}.txt\n`,
      [`.evolve/tasks/${id}/fix.patch`]: `--- a/src/${id}.txt\n+++ b/src/${id}.txt\n@@ -1 +1 @@\n-broken\n+fixed\n`,
    })
  }
  repo.write({
    ".evolve/candidate/helpful/RULE.md": rule("HELP"),
    ".evolve/agent.sh": `#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/${gate.port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; read -r _ <&3
if grep -rqs HELP .claude CLAUDE.md; then echo fixed > "src/$(cat).txt"; fi
echo "{\\"rules\\": [$([ -e .claude/rules/helpful.md ] && echo '"helpful"')], \\"cost_usd\\": 0.1}"
`,
  })
  repo.configure({
    agent: { name: "command", command: [".evolve/agent.sh"], reports: ["loading", "cost"] },
    ...settings,
  })
  const rows = () =>
    readdirSync(join(repo.root, ".evolve/runs"))
      .filter((name) => name.endsWith(".jsonl"))
      .flatMap((name) =>
        readFileSync(join(repo.root, ".evolve/runs", name), "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      )
      .filter((record) => record.v)
  return { ...repo, gate, rows }
}

it("survives SIGKILL and Ctrl-C: exactly the planned rollouts, and only those in flight are paid for twice", async () => {
  const repo = await repository()
  const stopAfter = async (finished, signal, args) => {
    Object.assign(repo.gate, { openUpTo: repo.gate.runs + finished, waiting: 0 })
    const { child, ended } = repo.launch([...args, "--parallel", "2"])
    await eventually(() => expect(repo.gate.waiting).toBe(2))
    const second = await repo.cortex("sweep", "--candidate", "helpful")
    expect([second.code, second.stderr]).toEqual([1, expect.stringMatching(/^sweep: REFUSED: Lock held/)])
    child.kill(signal)
    return (await ended).code
  }
  await stopAfter(3, "SIGKILL", ["sweep", "--candidate", "helpful"])
  expect(await repo.json("score")).toMatchObject({ verdict: "RERUN", finished: false, running: false, rollouts: 3 })
  expect(await stopAfter(4, "SIGINT", ["resume"])).toBe(130)

  repo.gate.openUpTo = Infinity
  expect(await repo.json("resume")).toMatchObject({ verdict: "KEEP", rollouts: 12, cost_usd_total: 1.2 })
  expect(new Set(repo.rows().map(({ r, t, v }) => `${t} ${v} ${r}`)).size).toBe(12)
  expect([repo.rows().length, repo.gate.runs]).toEqual([12, 16])
  expect(repo.git("status", "--porcelain", "--untracked-files=all")).not.toMatch(/runs|src/)
})

it("estimates without spending, detaches, and ends with plain lines and the next command", async () => {
  const repo = await repository()
  const estimate = await repo.json("evaluate", "helpful", "--dry-run")
  expect([estimate.at_most.rollouts, estimate.expected.rollouts < 60, repo.gate.runs]).toEqual([60, true, 0])

  const { file } = await repo.json("evaluate", "helpful", "--detach")
  await eventually(async () =>
    expect(await repo.json("score", file)).toMatchObject({ verdict: "KEEP", running: false }),
  )
  const again = await eventually(async () => {
    const result = await repo.cortex("evaluate", "helpful", "--require", "kill")
    expect(result.code).toBe(4)
    return result
  })
  expect(again.stdout).toMatch(
    /^KEEP {2}helpful\n[^]*TASK[^]*cost +\d+ rollouts, \$[^]*next +cortex promote helpful\n$/,
  )
})

it("compares an uncommitted edit, and the harness at two refs through a link", async () => {
  const repo = await repository()
  repo.write({ "CLAUDE.md": "HELP" })
  expect(await repo.json("compare", "--file", "CLAUDE.md")).toMatchObject({
    verdict: "BETTER",
    title: "the edit of CLAUDE.md",
  })

  repo.git("add", "CLAUDE.md")
  repo.git("mv", "CLAUDE.md", "AGENTS.md")
  symlinkSync("AGENTS.md", join(repo.root, "CLAUDE.md"))
  repo.commit()
  const paid = repo.gate.runs
  expect((await repo.json("compare", "--base-ref", "HEAD~1", "--ref", "HEAD")).verdict).toBe("BETTER")
  expect(repo.gate.runs, "the same two arms were measured already").toBe(paid)
})

it("refuses bad input by name, with a remedy, before any rollout", async () => {
  const repo = await repository()
  const good = repo.read(".evolve/config.yaml")
  const refusal = async (files, ...args) => {
    repo.write({ ".evolve/config.yaml": good, ...files })
    const { code, stdout } = await repo.cortex("sweep", "--candidate", "helpful", "--json", ...args)
    const { error } = JSON.parse(stdout)
    expect([code, error.remedy.length > 0]).toEqual([1, true])
    return `${error._tag}: ${error.message}`
  }
  const config = (text) => ({ ".evolve/config.yaml": text })
  expect(await refusal(config("gates: [1"))).toMatch(/^InvalidFile: .*line 1/)
  expect(await refusal(config("gates:\n  regresion_tolerance: 1"))).toMatch(
    /^InvalidFile: .*gates.regresion_tolerance: unknown key/,
  )
  expect(await refusal(config("environment:\n  permission_mode: bypassPermissions"))).toMatch(/is refused/)
  expect(await refusal(config("environment:\n  sandbox_root: /home"))).toMatch(/^UnsafeSandboxRoot/)
  expect(await refusal(config(good.replace(".evolve/agent.sh", "no-such-agent")))).toMatch(/^AgentUnavailable/)
  expect(await refusal({}, "--taks", "01")).toMatch(/^UsageError: Unknown option '--taks'/)
  expect(await refusal({}, "--k", "0")).toMatch(/^UsageError: --k takes a whole number/)
  expect(await refusal({ ".evolve/tasks/02/task.yaml": "base_sha: 1234567" })).toMatch(/^UnknownRevision/)
  expect(repo.gate.runs).toBe(0)
})

it("the demo keeps the helpful rule and kills the other two", async () => {
  const { results } = await sandbox().json("demo")
  expect(results.map(({ role, verdict }) => `${role} ${verdict}`)).toEqual([
    "helpful KEEP",
    "placebo KILL",
    "harmful KILL",
  ])
})
