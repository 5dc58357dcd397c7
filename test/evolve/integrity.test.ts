import { basename } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { resultsName } from "../../src/domain/evolve/Plan.js"
import { bury } from "../../src/services/cycle/bury.js"
import { promote } from "../../src/services/cycle/promote.js"
import { boundVerdict } from "../../src/services/evolve/boundVerdict.js"
import { calibrate } from "../../src/services/evolve/calibrate.js"
import { evaluate } from "../../src/services/evolve/evaluate.js"
import { readResults } from "../../src/services/evolve/results.js"
import { resume } from "../../src/services/evolve/resume.js"
import { scoreResults } from "../../src/services/evolve/scoreResults.js"
import { sweep } from "../../src/services/evolve/sweep.js"
import { removeTask } from "../../src/services/tasks/removeTask.js"
import { inShop, obedient, rule } from "../support/fakeShop.js"

const write = (path, text) => Effect.flatMap(FileSystem, (fs) => fs.writeFileString(path, text))
const refusal = (program) => Effect.map(Effect.flip(program), ({ message }) => message)

describe("a KILL cannot be rolled again", () => {
  it("in other company, nor hidden behind another's KEEP", () =>
    inShop({}, function* (project) {
      const { file } = yield* evaluate(project, { candidates: ["placebo", "helpful"] })
      expect(yield* evaluate(project, { candidates: ["placebo"] })).toMatchObject({ verdict: "KILL", file })
      expect(yield* refusal(evaluate(project, { candidates: ["harmful", "placebo"] }))).toMatch(/^placebo already has/)
    }))

  it("by trading the task that it broke for another", () =>
    inShop({}, function* (project) {
      const { file } = yield* evaluate(project, { candidates: ["harmful"], tasks: ["01", "04"] })
      const others = { tasks: ["01", "02"] }
      expect(yield* evaluate(project, { candidates: ["harmful"], ...others })).toMatchObject({ verdict: "KILL", file })
      yield* sweep(project, { candidate: "harmful", ...others })
      expect((yield* boundVerdict(project, { candidate: "harmful" })).score.verdict).toBe("KILL")
    }))

  it("by adding tasks: only they can still show a gain", () =>
    inShop({}, function* (project) {
      const first = yield* evaluate(project, { candidates: ["placebo"], tasks: ["01", "03"] })
      expect((yield* evaluate(project, { candidates: ["placebo"], theme: ["01"] })).file).toBe(first.file)
      const { items, notes } = yield* evaluate(project, { candidates: ["placebo"] })
      expect(items[0].summary.tasks.flatMap(({ id, role }) => (role === "theme" ? id : []))).toEqual(["02", "04"])
      expect(notes.join()).toContain(basename(first.file))
    }))

  it("by repeating the confirm to win another recheck", () => {
    let broken = true
    const agent = (given) =>
      broken || !given.prompt.includes("04") ? obedient(given) : { edits: { "src/04.txt": "fixed" } }
    return inShop({ agent }, function* (project) {
      const recheck = sweep(project, { candidate: "harmful", phase: "recheck", tasks: ["04"] })
      yield* Effect.zipRight(sweep(project, { candidate: "harmful" }), recheck)
      broken = false
      yield* sweep(project, { candidate: "harmful", tasks: ["01"] })
      expect((yield* recheck).verdict).toBe("KILL")
    })
  })
})

it("a REJECT stands whatever tasks are asked about next", () =>
  inShop({ files: { ".claude/rules/needed.md": rule("HELP") } }, function* (project) {
    const { file } = yield* evaluate(project, { replace: ["needed"], tasks: ["01"] })
    expect(yield* evaluate(project, { replace: ["needed"], tasks: ["03", "04"] })).toMatchObject({
      verdict: "REJECT",
      file,
    })
  }))

describe("what `evaluate` says stands, `promote` accepts", () => {
  it("after another draft was tried and undone", () =>
    inShop({}, function* (project) {
      for (const text of ["HELP", "Nothing.", "HELP"]) {
        yield* write("/repo/.evolve/candidate/helpful/RULE.md", rule(text))
        yield* evaluate(project, { candidates: ["helpful"] })
      }
      expect(yield* promote(project, { name: "helpful" })).toMatchObject({ verdict: "KEEP", forced: false })
    }))

  it("after a task was removed", () =>
    inShop({}, function* (project) {
      yield* evaluate(project, { candidates: ["helpful"] })
      yield* removeTask(project, "04")
      yield* evaluate(project, { candidates: ["helpful"] })
      expect(yield* promote(project, { name: "helpful" })).toMatchObject({ verdict: "KEEP", forced: false })
    }))
})

it("resume passes over an experiment whose candidate is gone or whose harness has moved on, unless it is named", () =>
  inShop({}, function* (project) {
    const { file } = yield* evaluate(project, { candidates: ["placebo"], budgetUsd: 0.25 })
    yield* bury(project, { name: "placebo", force: true })
    expect(yield* refusal(resume(project))).toMatch(/its candidate is gone/)
    yield* sweep(project, { candidate: "harmful", budgetUsd: 0.25 })
    yield* evaluate(project, { candidates: ["helpful"] })
    yield* promote(project, { name: "helpful" })
    expect(yield* refusal(resume(project))).toMatch(/the live harness changed/)
    expect((yield* resume(project, { file, budgetUsd: 9 })).verdict).toBe("KILL")
  }))

it("calibrate, run again, continues", () =>
  inShop({}, function* (project) {
    const { file } = yield* calibrate(project, { k: 1, budgetUsd: 0.25 })
    expect(yield* calibrate(project, { k: 1, budgetUsd: 5 })).toMatchObject({
      file,
      verdict: "CALIBRATED",
      cost_usd_total: 0.8,
    })
  }))

describe("a budget in dollars", () => {
  it("holds through retries that cost money", () => {
    let runs = 0
    const agent = (given) => ([2, 3, 4].includes(++runs) ? { ending: "infrastructure" } : obedient(given))
    return inShop({ agent }, function* (project) {
      const cut = yield* sweep(project, { candidate: "helpful", k: 1, budgetUsd: 0.3 })
      expect(cut).toMatchObject({ truncated: true, cost_usd_total: 0.3 })
      expect(yield* resume(project, { budgetUsd: 5 })).toMatchObject({ verdict: "KEEP", rollouts: 8, retried: 3 })
    })
  })

  it("stops an agent that never gives its cost", () =>
    inShop({ agent: () => ({ ending: "timeout", costUsd: null }) }, function* (project) {
      expect(yield* refusal(sweep(project, { candidate: "helpful", budgetUsd: 1 }))).toMatch(/gave no cost/)
      expect((yield* scoreResults(project)).rollouts).toBe(3)
    }))
})

it("a results file gives the same verdict however it was saved, and none once it is damaged", () =>
  inShop({}, function* (project) {
    const score = yield* evaluate(project, { candidates: ["helpful"] })
    const text = yield* (yield* FileSystem).readFileString(score.file)
    const lines = text.trimEnd().split("\n")
    const scoreOf = (edited) => Effect.zipRight(write(score.file, edited), scoreResults(project))
    expect(yield* scoreOf(`\uFEFF\r\n${lines.join(" \r\n\r\n")}`)).toEqual(score)

    for (const damaged of [
      lines.toSpliced(2, 1).join("\n"),
      text.replaceAll('"pass":0', '"pass":1'),
      text.slice(0, text.indexOf('"seq":3')),
    ])
      expect(yield* scoreOf(damaged)).toMatchObject({ verdict: "RERUN", scorable: false })
    const start = JSON.parse(lines[0])
    const designs = [
      undefined,
      null,
      7,
      { policy: "other" },
      { ...start.design, candidates: [] },
      { ...start.design, history: { "01": null } },
    ]
    for (const first of [lines[0].slice(0, 99), ...designs.map((design) => JSON.stringify({ ...start, design }))])
      expect(yield* refusal(scoreOf([first, ...lines.slice(1)].join("\n")))).toMatch(/start record/)

    const next = yield* evaluate(project, { candidates: ["placebo"], maxRuns: 100 })
    expect([next.verdict, (yield* readResults(next.file)).header.design.horizon]).toEqual(["KILL", 100])
  }))

it("results sort in the order in which they began, even after the clock went back", () => {
  const first = resultsName(Date.UTC(2030, 9, 27, 12), "screen", [])
  expect(resultsName(Date.UTC(2030, 9, 27, 11), "confirm", [first, "proofs"]) > first).toBe(true)
})
