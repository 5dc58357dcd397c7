import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { resume } from "../../src/services/evolve/resume.js"
import { scoreResults } from "../../src/services/evolve/scoreResults.js"
import { sweep } from "../../src/services/evolve/sweep.js"
import { inShop, obedient, rule } from "../support/fakeShop.js"

const failing = (ending, when) => {
  let calls = 0
  return (given) => (when(++calls) ? { ending, detail: "scripted", costUsd: 0 } : obedient(given))
}

it("goes from screen through confirm and recheck to KILL", () =>
  inShop({}, function* (project) {
    expect(yield* sweep(project, { candidate: "harmful", phase: "screen", tasks: ["1", "2"] })).toMatchObject({
      verdict: "CONFIRM",
      rollouts: 8,
    })
    expect(yield* sweep(project, { candidate: "harmful" })).toMatchObject({
      verdict: "RECHECK",
      recheck_tasks: ["04"],
      gain: 2,
      regression: 1,
    })
    const recheck = yield* sweep(project, { candidate: "harmful", phase: "recheck", tasks: ["04"] })
    expect(recheck).toMatchObject({ verdict: "KILL", rollouts: 30, recheck: { replicated: ["04"] } })
  }))

it("counts only the first scorable recheck", () => {
  let broken = true
  const agent = (given) =>
    broken || !given.prompt.includes("04") ? obedient(given) : { edits: { "src/04.txt": "fixed" } }
  return inShop({ agent }, function* (project) {
    yield* sweep(project, { candidate: "harmful" })
    const recheck = sweep(project, { candidate: "harmful", phase: "recheck", tasks: ["04"] })
    yield* recheck
    broken = false
    expect((yield* recheck).verdict).toBe("KILL")
  })
})

it("pools a repeated confirm with the earlier one, whatever tasks it leaves out", () =>
  inShop({}, function* (project) {
    yield* sweep(project, { candidate: "harmful" })
    expect(yield* sweep(project, { candidate: "harmful", tasks: ["01"] })).toMatchObject({
      verdict: "RECHECK",
      rollouts: 6,
      protected_broken: ["04"],
    })
  }))

it("measures removals and swaps", () =>
  inShop(
    { files: { ".claude/rules/old.md": rule("HELP"), ".claude/rules/far.md": rule("Far.", "docs/**") } },
    function* (project) {
      expect((yield* sweep(project, { replace: ["old"] })).verdict).toBe("REJECT")
      expect((yield* sweep(project, { replace: ["far"] })).verdict).toBe("UNMEASURED")
      expect(yield* sweep(project, { replace: ["old"], candidate: "helpful" })).toMatchObject({
        verdict: "ACCEPT",
        candidate_fired_runs: 12,
      })
    },
  ))

it("retries a burst of rate limits without voiding the sweep", () =>
  inShop({ agent: failing("infrastructure", (call) => call > 3 && call < 8) }, function* (project) {
    expect(yield* sweep(project, { candidate: "helpful" })).toMatchObject({
      verdict: "KEEP",
      rollouts: 24,
      retried: 4,
      invalid: 0,
    })
  }))

it("stops paying in an outage, and resumes on the inputs that it froze", () =>
  inShop({ agent: failing("infrastructure", (call) => call > 3 && call < 9) }, function* (project) {
    expect(yield* sweep(project, { candidate: "helpful" })).toMatchObject({
      verdict: "RERUN",
      incomplete: true,
      rollouts: 4,
      invalid: 1,
    })
    yield* (yield* FileSystem).writeFileString("/repo/.evolve/candidate/helpful/RULE.md", rule("Edited since."))
    expect(yield* resume(project)).toMatchObject({ verdict: "KEEP", rollouts: 24, invalid: 0 })
  }))

it("pauses when a login expires, and the same command continues it", () =>
  inShop({ agent: failing("login", (call) => call === 5) }, function* (project) {
    const paused = yield* Effect.flip(sweep(project, { candidate: "helpful" }))
    expect([paused._tag, paused.remedy]).toEqual(["ExperimentPaused", expect.stringContaining("cortex resume")])
    const { file, ...unfinished } = yield* scoreResults(project)
    expect(unfinished).toMatchObject({ verdict: "RERUN", finished: false, running: false })
    expect(yield* sweep(project, { candidate: "helpful" })).toMatchObject({ verdict: "KEEP", rollouts: 24, file })
  }))

it("refuses a sweep past the cap, and a task that passes before any fix", () =>
  inShop({ files: { ".evolve/tasks/03/check.sh": "grep -q broken src/03.txt" } }, function* (project) {
    expect((yield* Effect.flip(sweep(project, { candidate: "helpful", k: 8 })))._tag).toBe("LimitExceeded")
    expect((yield* Effect.flip(sweep(project, { candidate: "helpful" }))).message).toMatch(
      /Task 03 .*broken_state_passes_check/,
    )
  }))
