import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { boundVerdict } from "../../src/services/evolve/boundVerdict.js"
import { calibrate } from "../../src/services/evolve/calibrate.js"
import { compare } from "../../src/services/evolve/compare.js"
import { evaluate } from "../../src/services/evolve/evaluate.js"
import { listResults, readResults } from "../../src/services/evolve/results.js"
import { resume } from "../../src/services/evolve/resume.js"
import { scoreResults } from "../../src/services/evolve/scoreResults.js"
import { sweep } from "../../src/services/evolve/sweep.js"
import { openProject } from "../../src/services/project/openProject.js"
import { inShop, obedient, rule } from "../support/fakeShop.js"

const write = (path, text) => Effect.flatMap(FileSystem, (fs) => fs.writeFileString(`/repo/${path}`, text))
const counting = (behaviour = obedient) => Object.assign((given) => (agent.runs++, behaviour(given)), { runs: 0 })
let agent

describe("evaluate", () => {
  it.each([
    ["helpful", "KEEP", "Helped"],
    ["placebo", "KILL", "DidNotHelp"],
    ["harmful", "KILL", "Regressed"],
  ])(
    "takes the %s rule to %s, with or without a theme, and the log replays to the same",
    async (name, verdict, cause) => {
      for (const [theme, parallel] of [
        [["01", "02"], 1],
        [undefined, 4],
      ]) {
        await inShop({}, function* (project) {
          const score = yield* evaluate(project, { candidates: [name], theme, parallel })
          expect([score.verdict, score.items[0].summary.cause]).toEqual([verdict, cause])
          expect(score.rollouts).toBeLessThan(45)
          expect(yield* scoreResults(project)).toEqual(score)
        })
      }
    },
  )

  it("tells a candidate that never loaded from one that did not help", () =>
    inShop(
      { agent: (given) => ({ ...obedient(given), loading: { skills: [], rules: [], visible: [] } }) },
      function* (project) {
        const score = yield* evaluate(project, { candidates: ["helpful"] })
        expect([score.verdict, score.items[0].summary.cause]).toEqual(["KILL", "NeverLoaded"])
      },
    ))

  it("says what a verdict rests on when the agent cannot report loading or cost", () =>
    inShop({ identity: { reportsLoading: false, reportsCost: false } }, function* (project) {
      expect((yield* Effect.flip(evaluate(project, { candidates: ["helpful"], budgetUsd: 5 }))).message).toMatch(
        /does not report its cost/,
      )
      const score = yield* evaluate(project, { candidates: ["helpful"] })
      expect(score).toMatchObject({ verdict: "KEEP", cost_usd_total: null, candidate_fired_runs: null })
      expect(score.notes.join()).toMatch(/cannot report what loaded/)
    }))

  it("does not roll the dice again for the same candidate, on fewer tasks or by a sweep", () =>
    inShop({ agent: (agent = counting()) }, function* (project) {
      const first = yield* evaluate(project, { candidates: ["harmful"] })
      const paid = agent.runs
      expect(yield* evaluate(project, { candidates: ["harmful"], tasks: ["01", "02"] })).toEqual(first)
      expect(agent.runs).toBe(paid)
      expect((yield* sweep(project, { candidate: "harmful", tasks: ["01", "02"] })).verdict).toBe("KEEP")
      expect((yield* boundVerdict(project, { candidate: "harmful" })).score.verdict).toBe("KILL")
    }))

  it("stops within a budget, says what more would cost, and continues under a larger one", () =>
    inShop({ agent: (agent = counting()) }, function* (project) {
      const cut = yield* evaluate(project, { candidates: ["helpful"], budgetUsd: 0.45, parallel: 3 })
      expect(cut).toMatchObject({ verdict: "INCONCLUSIVE", rollouts: 4, cost_usd_total: 0.4 })
      expect(cut.further.cost_usd).toBeCloseTo(cut.further.rollouts * 0.1)
      const whole = yield* resume(project, { budgetUsd: 10 })
      expect(whole).toMatchObject({ verdict: "KEEP", file: cut.file, rollouts: agent.runs })
      expect((yield* Effect.flip(resume(project)))._tag).toBe("CannotResume")
    }))

  it("shares one base arm between candidates, and binds a verdict to each", () =>
    inShop({}, function* (project) {
      const score = yield* evaluate(project, { candidates: ["placebo", "helpful"], theme: ["01", "02"] })
      expect(score.items.map(({ name, verdict }) => [name, verdict])).toEqual([
        ["placebo", "KILL"],
        ["helpful", "KEEP"],
      ])
      expect(score).toMatchObject({ verdict: "KEEP", candidate: "helpful" })
      expect(yield* boundVerdict(project, { candidate: "placebo" })).toMatchObject({
        score: { verdict: "KILL" },
        stale: [],
      })
    }))

  it("is steered by earlier rollouts of the same baseline only", () =>
    inShop({}, function* (project) {
      yield* calibrate(project, { k: 2 })
      const historyOf = (name) =>
        evaluate(project, { candidates: [name] }).pipe(
          Effect.flatMap(({ file }) => readResults(file)),
          Effect.map(({ header }) => header.design.history),
        )
      expect((yield* historyOf("helpful"))["03"]).toEqual({ passes: 4, runs: 4 })
      yield* write("CLAUDE.md", "Another harness.")
      expect(yield* historyOf("helpful")).toEqual({})
    }))

  it("keeps holdout tasks out of the theme, reports on them, and logs their use", () =>
    inShop({ fields: { "02": "holdout: true" } }, function* (project) {
      expect((yield* Effect.flip(evaluate(project, { candidates: ["helpful"], theme: ["02"] }))).message).toMatch(
        /theme is empty/,
      )
      const score = yield* evaluate(project, { candidates: ["helpful"], theme: ["01", "02"] })
      expect(score.items[0].summary.tasks.find(({ id }) => id === "02").role).toBe("holdout")
      expect(score.verdict_because.join()).toMatch(/holdout/i)
      expect(JSON.parse(yield* (yield* FileSystem).readFileString("/repo/.evolve/holdout.jsonl"))).toMatchObject({
        change: "helpful",
        tasks: ["02"],
      })
    }))

  it("refuses what cannot be answered before any rollout", () =>
    inShop({ agent: (agent = counting()), files: { ".claude/rules/old.md": rule("Old.") } }, function* (project) {
      const refusal = (program) => Effect.map(Effect.flip(program), ({ message }) => message)
      expect(yield* refusal(evaluate(project, { candidates: ["helpful"], maxRuns: 2 }))).toMatch(
        /cannot reach a verdict/,
      )
      expect(yield* refusal(evaluate(project, { candidates: ["helpful"], theme: [] }))).toMatch(/theme is empty/)
      expect(yield* refusal(evaluate(project, { candidates: ["helpful", "placebo"], replace: ["old"] }))).toMatch(
        /two factors/,
      )
      expect(yield* refusal(evaluate(project, { candidates: ["absent"] }))).toMatch(/does not exist/)
      expect(yield* refusal(compare(project, { file: "CLAUDE.md", model: "small" }))).toMatch(/a file and the model/)
      expect(yield* refusal(compare(project, { file: "CLAUDE.md", without: true }))).toBe(
        "/repo/CLAUDE.md does not exist.",
      )
      expect(yield* refusal(compare(project, { file: "src/01.txt", with: "src/02.txt" }))).toMatch(/arms are the same/)
      expect([agent.runs, yield* listResults(project)]).toEqual([0, []])
    }))

  it("names each change that makes a verdict stale", () =>
    inShop({}, function* (project) {
      yield* evaluate(project, { candidates: ["helpful"] })
      const stale = Effect.flatMap(openProject(), (now) => boundVerdict(now, { candidate: "helpful" })).pipe(
        Effect.map((bound) => bound.stale),
      )
      yield* write(".evolve/tasks/01/notes.md", "A note changes nothing.")
      expect(yield* stale).toEqual([])
      yield* write(".evolve/candidate/helpful/RULE.md", rule("HELP more"))
      yield* write(".evolve/tasks/03/check.sh", "true")
      yield* write("CLAUDE.md", "New.")
      yield* write(".evolve/config.yaml", "baseline: {model: next}\ngates: {regression_tolerance: 0.9}")
      expect(yield* stale).toEqual([
        "the live harness changed",
        "the candidate helpful changed",
        "tasks 03 changed",
        "the model changed from default to next",
      ])
    }))
})

describe("removal", () => {
  const files = { ".claude/rules/needed.md": rule("HELP"), ".claude/rules/idle.md": rule("Be brief.") }
  const settings = { measurement: { max_runs_per_cycle: 400 } }

  it.each([
    ["idle", "ACCEPT"],
    ["needed", "REJECT"],
  ])("of %s is %s", (name, verdict) =>
    inShop({ files }, function* (project) {
      expect((yield* evaluate(project, { replace: [name] })).verdict).toBe(verdict)
    }),
  )

  it("never accepts both of two items that cover for each other", () =>
    inShop({ settings, files: { ...files, ".claude/rules/twin.md": rule("HELP too") } }, function* (project) {
      const { items } = yield* evaluate(project, { replace: ["idle", "needed", "twin"] })
      expect(items[0].verdict).toBe("ACCEPT")
      expect(
        items
          .slice(1)
          .map(({ verdict }) => verdict)
          .toSorted(),
      ).toEqual(["ACCEPT", "REJECT"])
    }))
})

describe("compare", () => {
  it("finds a better instruction file, and a cheaper model of the same quality", () =>
    inShop(
      {
        files: { "new.md": "HELP" },
        settings: { measurement: { max_runs_per_cycle: 200 } },
        agent: (given) => ({ ...obedient(given), costUsd: given.model === "small" ? 0.02 : 0.1 }),
      },
      function* (project) {
        expect((yield* compare(project, { file: "CLAUDE.md", with: "new.md" })).verdict).toBe("BETTER")
        expect((yield* compare(project, { model: "small" })).verdict).toBe("CHEAPER")
      },
    ))
})

it("calibrate names flaky, failing and saturated tasks", () => {
  let flips = 0
  const flaky = (given) => (given.prompt.includes("03") && flips++ % 3 === 0 ? {} : obedient(given))
  return inShop({ agent: flaky }, function* (project) {
    const { calibration, rollouts, verdict } = yield* calibrate(project)
    expect([verdict, rollouts]).toEqual(["CALIBRATED", 24])
    expect(calibration.tasks.map(({ kind }) => kind)).toEqual(["failing", "failing", "flaky", "saturated"])
  })
})
