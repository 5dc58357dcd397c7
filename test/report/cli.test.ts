import { XMLParser, XMLValidator } from "fast-xml-parser"
import { expect, it } from "vitest"
import { clueIn } from "../../src/domain/report/Details.js"
import { reportRepository } from "../../src/services/report/buildReport.js"
import { evaluate } from "../../src/services/evolve/evaluate.js"
import { inShop } from "../support/fakeShop.js"
import { MARKUP, sweptRepository } from "./logs.js"

it("keeps untrusted text as text in Markdown, XML and the terminal, and gates on the verdict", async () => {
  const repo = sweptRepository()
  const markdown = await repo.cortex("report", "--format", "markdown", "--require", "keep")
  expect([markdown.code, markdown.stdout]).toEqual([0, expect.stringMatching(/^## KEEP: whole-cents/)])
  expect(markdown.stdout).toContain("| 02 | 0/3 | 3/3 |")
  expect(markdown.stdout.split("### Passes by task")[1]).not.toMatch(/(?<!\\)[<[`]|@someone/)

  expect((await repo.cortex("report", "--out", "junit.xml", "--require", "KILL")).code).toBe(4)
  expect(XMLValidator.validate(repo.read("junit.xml"))).toBe(true)
  expect(new XMLParser({ ignoreAttributes: false }).parse(repo.read("junit.xml")).testsuites).toMatchObject({
    "@_tests": "7",
    "@_failures": "1",
  })

  expect((await repo.cortex("show")).stdout).toMatch(
    /02\/base\/1 +fail +nothing +The check failed. AssertionError: 2 is not 3/,
  )
  const one = await repo.cortex("show", "02/base/2")
  expect(one.stdout).toMatch(/Bash: echo 8[^]*\+edit 8[^]*2 is not 3/)
  expect(one.stdout + markdown.stdout).not.toContain("\u001b")
  expect((await repo.json("show", "07")).error.message).toContain('matches "07"')
  expect((await repo.cortex("report", "--out", ".evolve/runs/1.jsonl")).code).toBe(1)
})

it("blames an expected test, not an error that every run of the check prints", () => {
  const unmet = '1 of 9 expected tests did not pass; "test_pager" failed'
  expect(clueIn(`ERROR collecting test_other.py\nE   StopIteration\n${unmet}\n`)).toBe(unmet)
})

it("says that an experiment is unfinished or damaged, and gives it no verdict", async () => {
  const repo = sweptRepository()
  repo.writeLog([...repo.records.slice(0, 8), '{"v":"cand","t'])
  const torn = await repo.cortex("report", "--format", "markdown", "--require", "KEEP")
  expect([torn.code, torn.stdout]).toEqual([4, expect.stringMatching(/RERUN[^]*log is damaged[^]*unfinished/)])
  for (const start of ["{", '{"event":"start","k":"x"}', '{"event":"start","design":{"policy":"addition"}}']) {
    repo.writeLog([start, ...repo.records.slice(1)])
    expect((await repo.cortex("report")).stdout).toMatch(/^RERUN[^]*start record is damaged/)
  }
})

it("reports a run folder of the emulator, and quotes a failure inside a fence that it cannot close", async () => {
  const repo = sweptRepository()
  const row = (v, seq, pass) => ({
    v,
    t: "chart",
    r: 1,
    seq,
    attempt: 1,
    valid: 1,
    pass,
    oracle_results: [{ id: "asks-first", passed: pass === 1 }],
  })
  const records = [
    { event: "start", kind: "emulator", title: "atlas", arms: ["baseline", "terse"] },
    row("baseline", 0, 1),
    row("terse", 1, 0),
    { event: "done", summary: { verdict: "reject", because: ["terse: it regressed"] } },
  ]
  repo.write({
    "run/rollouts.jsonl": records.map((it) => JSON.stringify(it)).join("\n"),
    "run/rollouts/1.1/check.txt": MARKUP,
  })
  const { stdout } = await repo.cortex("report", "run", "--format", "markdown")
  expect(stdout).toMatch(/^## REJECT: atlas[^]*did not pass: asks-first[^]*\n````text\n[^\n]+\n````\n$/)
})

it("leads with the newest sequential experiment, and agrees with its score", () =>
  inShop({}, function* (project) {
    const score = yield* evaluate(project, { candidates: ["helpful"] })
    const { course, experiment, history } = yield* reportRepository(project)
    expect([experiment.verdict, experiment.findings[0].effect]).toEqual(["KEEP", score.items[0].summary.effect])
    expect(course.points.at(-1).value).toBeGreaterThanOrEqual(course.points.at(-1).threshold)
    expect(history.timeline).toMatchObject([{ verdict: "KEEP", rollouts: score.rollouts }])
  }))
