import { rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { eventually, gatedRepository } from "../support/gatedRepository.js"
import { sandbox } from "../support/sandbox.js"

it("survives SIGKILL and Ctrl-C: exactly the planned rollouts, and only those in flight are paid for twice", async () => {
  const repo = await gatedRepository()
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
  const repo = await gatedRepository()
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

it("compares an edit of the file that CLAUDE.md links to", async () => {
  const repo = await gatedRepository()
  repo.write({ "AGENTS.md": "nothing" })
  rmSync(join(repo.root, "CLAUDE.md"), { force: true })
  symlinkSync("AGENTS.md", join(repo.root, "CLAUDE.md"))
  repo.commit()
  repo.write({ "AGENTS.md": "HELP" })
  expect((await repo.json("compare", "--file", "AGENTS.md")).verdict).toBe("BETTER")
})

it("compares an uncommitted edit, and the harness at two refs through a link", async () => {
  const repo = await gatedRepository()
  repo.write({ "CLAUDE.md": "HELP" })
  expect(await repo.json("compare", "--file", "CLAUDE.md")).toMatchObject({
    verdict: "BETTER",
    title: "the edit of CLAUDE.md",
  })

  repo.git("add", "CLAUDE.md")
  repo.git("mv", "CLAUDE.md", "NOTES.md")
  symlinkSync("NOTES.md", join(repo.root, "CLAUDE.md"))
  repo.commit()
  const paid = repo.gate.runs
  expect((await repo.json("compare", "--base-ref", "HEAD~1", "--ref", "HEAD")).verdict).toBe("BETTER")
  expect(repo.gate.runs, "the same two arms were measured already").toBe(paid)
})

it("refuses bad input by name, with a remedy, before any rollout", async () => {
  const repo = await gatedRepository()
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
  for (const name of ["", "name: claude, "])
    expect(await refusal(config(`agent: { ${name}command: [my-agent] }`))).toMatch(
      /^InvalidFile: .*agent.name is claude/,
    )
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
