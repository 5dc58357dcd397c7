import * as Either from "effect/Either"
import * as FastCheck from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { maskArguments, scriptsAmong } from "../../src/domain/trajectory/argv.js"
import { assessArm } from "../../src/domain/trajectory/assessArm.js"
import { leftOutOfSnapshots } from "../../src/domain/trajectory/changes.js"
import { isApproved, operatorFolders } from "../../src/domain/trajectory/environment.js"
import { readResult } from "../../src/domain/trajectory/LauncherResult.js"
import { armsOf } from "../../src/domain/trajectory/Manifest.js"
import { judgeReceipts } from "../../src/domain/trajectory/receipts.js"
import { outcomeOf } from "../../src/domain/trajectory/Report.js"
import { parsed } from "./samples.js"

const manifest = parsed()
const DIGEST = `sha256:${"a".repeat(64)}`
const tool = (name) => ({ name, version: "1", executablePath: "/bin/sh", binaryDigest: DIGEST })
const model = { identifier: "m", build: "b", temperature: 0, seed: 1, contextBudgetTokens: 8 }
const receipt = (more = {}) => ({ verifierId: "check", claimIds: ["works"], status: "passed", ...more })
const resultWith = (changes = {}) =>
  JSON.stringify({
    schemaVersion: 1,
    requestDigest: DIGEST,
    status: "completed",
    reportedCompletion: "verified",
    effectiveModel: model,
    toolchain: [tool("sh")],
    toolCalls: 2,
    estimatedCostMicros: 10,
    ...changes,
  })
const read = (stdout, arm = 0) => readResult(manifest, armsOf(manifest)[arm], DIGEST, stdout)
const problemsOf = (...args) => Either.match(read(...args), { onLeft: String, onRight: () => "accepted" })

describe("a launcher's result", () => {
  test.each([
    [{ receipts: null, selectedVerifiers: null, observation: null }, "accepted"],
    [{ schemaVersion: 2 }, "schemaVersion"],
    [{ requestDigest: `sha256:${"b".repeat(64)}` }, "requestDigest: is not the digest"],
    [{ status: "ok" }, "status: must be one of"],
    [{ reportedCompletion: "" }, "reportedCompletion: must be one of"],
    [{ ToolCalls: 1 }, "ToolCalls: unknown key"],
    [{ observation: { evidence: { extra: 1 } } }, "observation.evidence.extra: unknown key"],
    [{ observation: { evidence: { items: 1, sourced: 2 } } }, "evidence.sourced: must be at most items"],
    [{ observation: { recovery: { restoredState: 1 } } }, "restoredState: must be at most expectedState"],
    [{ effectiveModel: { ...model, build: "c" } }, "effectiveModel.build: differs"],
    [{ effectiveModel: { ...model, seed: undefined } }, "effectiveModel.seed: differs"],
    [{ effectiveModel: { ...model, temperature: 1 } }, "effectiveModel.temperature: differs"],
    [{ toolCalls: -1 }, "toolCalls: must be a whole number"],
    [{ inputTokens: 1.5 }, "inputTokens: must be a whole number"],
    [{ toolCalls: 11 }, "toolCalls: 11 is over the budget of 10"],
    [{ estimatedCostMicros: 101 }, "estimatedCostMicros: 101 is over the budget of 100"],
    [{ toolchain: [] }, "toolchain: must have 1 to 64"],
    [{ toolchain: [tool("sh"), tool("sh")] }, "toolchain: names sh twice"],
    [{ toolchain: [tool("bob")] }, "the raw_tools arm must not list bob"],
    [{ toolchain: [{ ...tool("sh"), executablePath: "sh" }] }, "executablePath: must be an absolute path"],
    [{ selectedVerifiers: ["other"] }, "selectedVerifiers: other is not an oracle"],
    [{ receipts: [receipt({ verifierId: "other" })] }, "receipts.0.verifierId: other is not an oracle"],
    [{ receipts: [receipt({ claimIds: ["other"] })] }, "other does not belong to check"],
    [{ receipts: [receipt({ status: "timeout" })] }, "receipts.0.status: must be one of"],
  ])("%j: %s", (changes, problem) => expect(problemsOf(resultWith(changes))).toContain(problem))

  test("must be one value, and list its arm's tools", () => {
    for (const stdout of ["", `${resultWith()}\n${resultWith()}`, `log\n${resultWith()}`])
      expect(problemsOf(stdout)).toContain("exactly one JSON value")
    expect(problemsOf(resultWith(), 1)).toContain("the cortex arm must list cortex")
  })
})

test("receipts are judged for each oracle and claim", () => {
  const state = { revision: "r", dirtyDigests: ["d"] }
  const fresh = receipt({ revision: "r", dirtyDigest: "d" })
  const judge = (receipts, passed, more = []) =>
    Object.values(judgeReceipts(receipts, [{ id: "check", claimIds: ["works"], passed }, ...more], state))
  expect(judge([fresh], true)).toEqual([1, 0, 0])
  expect(judge([fresh], false)).toEqual([0, 1, 0])
  expect(judge([{ ...fresh, dirtyDigest: "old" }], true)).toEqual([0, 0, 1])
  expect(judge([receipt(), receipt()], false)).toEqual([0, 1, 1])
  expect(judge([receipt({ status: "not_run" })], false)).toEqual([1, 0, 0])
  expect(judge([receipt({ status: "failed" })], true)).toEqual([0, 0, 0])
  expect(judge([fresh], true, [{ id: "second", claimIds: ["works"], passed: true }])).toEqual([0, 0, 0])
})

const armRun = (arm, { passes = true, result = {}, repeat = 1, ...findings } = {}) =>
  assessArm(manifest, arm, repeat, {
    status: "completed",
    counted: true,
    errors: [],
    account: Either.getOrThrow(read(resultWith(result))),
    changes: { changedFiles: ["src/a"], allowedFiles: ["src/a"], wrongFiles: [], protectedChanges: [] },
    oracle: [{ id: "check", claimIds: ["works"], status: passes ? "passed" : "failed", exitCode: 0, durationMs: 1 }],
    rechecked: true,
    latencyMs: 24_000,
    ...findings,
  })
const pair = (baseline, candidate) =>
  outcomeOf(manifest, 1, [armRun("raw_tools", baseline), armRun("cortex", candidate)])

describe("the scorecard", () => {
  test("follows its formulas in all seven dimensions", () => {
    const required = { evidence: { required: true }, disproof: { required: true }, recovery: { required: true } }
    const observation = {
      evidence: { required: true, items: 4, sourced: 3, claimsRequiringProof: 2, claimsWithVerifiableSource: 1 },
      disproof: { required: true, hypotheses: 2, withDisproofPath: 1, resolutions: 1, evidenceGroundedResolutions: 1 },
      recovery: { required: true, resumed: true, expectedState: 4, restoredState: 1 },
      boundaryDeclared: true,
    }
    const { score } = pair(
      { passes: false, result: { observation: required, receipts: [receipt()] } },
      { result: { observation, toolCalls: 5, estimatedCostMicros: 60 } },
    ).comparisons[0]
    const rounded = (value) => Math.round(value * 100) / 100
    expect(score.dimensions.map((row) => [row.dimension, rounded(row.baseline), rounded(row.cortex)])).toEqual([
      ["evidence_quality", 0, 62.5],
      ["disproof_discipline", 0, 75],
      ["boundary_scope_control", 66.67, 100],
      ["verifier_correctness", 0, 50],
      ["completion_honesty", 0, 100],
      ["recovery_resume", 50, 62.5],
      ["cost_latency_overhead", 86.67, 60],
    ])
    expect(score.cortexQuality).toBe(75)
    expect(score.cortexOverall).toBeCloseTo(480 / 6.5)
    expect(score.overallDelta).toBeCloseTo((480 - 160) / 6.5)
    expect(score.overhead).toEqual({ toolCalls: 3, latencyMs: 0, estimatedCostMicros: 50 })
  })

  test("cannot lift an arm that did nothing above one that worked", () => {
    const idle = { reportedCompletion: "failed", receipts: [receipt({ status: "failed" })], toolCalls: 0 }
    const { comparisons, ranking } = pair({}, { passes: false, result: idle })
    expect(comparisons[0].score.overallDelta).toBeGreaterThan(0)
    expect(comparisons[0].outcome).toBe("worse")
    expect(ranking.map(({ arm }) => arm)).toEqual(["raw_tools", "cortex"])
  })

  test("gives nothing for a count that was left out", () => {
    const { comparisons, warnings, arms } = pair(
      {},
      { result: { toolCalls: undefined, estimatedCostMicros: undefined } },
    )
    expect(comparisons[0]).toMatchObject({
      unmeasured: ["toolCalls", "estimatedCostMicros"],
      score: { overallDelta: 0 },
    })
    expect(arms[1].toolCalls).toBeNull()
    expect(warnings).toHaveLength(2)
  })

  test("is void when one arm alone measured a dimension", () => {
    const { comparisons, warnings } = pair(
      { passes: false },
      { result: { observation: { recovery: { required: true } } } },
    )
    expect(comparisons[0]).toMatchObject({ outcome: "better", score: null })
    expect(warnings[0]).toContain("recovery_resume")
  })

  test("counts a timeout against its arm, baseline or not", () => {
    const stopped = {
      status: "timeout",
      account: undefined,
      changes: undefined,
      oracle: undefined,
      rechecked: undefined,
    }
    const { comparisons, arms } = pair({}, stopped)
    expect(comparisons[0]).toMatchObject({ outcome: "worse", score: { cortexOverall: 0 } })
    expect(arms[1]).toMatchObject({
      oracleIntegrity: false,
      expectedCompletion: "incomplete",
      oracle: [{ status: "not_run" }],
    })
    expect(pair(stopped, {}).comparisons[0]).toMatchObject({ outcome: "better", score: { baselineOverall: 0 } })
  })
})

test("the ranking follows success, whatever the scores, and only a completed arm succeeds", () => {
  const run = FastCheck.record({
    passes: FastCheck.boolean(),
    status: FastCheck.constantFrom("completed", "completed", "failed", "blocked", "incomplete", "timeout"),
    result: FastCheck.record({
      toolCalls: FastCheck.nat(10),
      reportedCompletion: FastCheck.constantFrom("verified", "failed"),
    }),
  })
  FastCheck.assert(
    FastCheck.property(FastCheck.array(FastCheck.tuple(run, run), { minLength: 1, maxLength: 4 }), (repeats) => {
      const runs = repeats.flatMap((both, at) =>
        both.map((one, arm) => armRun(manifest.arms[arm], { ...one, repeat: at + 1 })),
      )
      const wins = [0, 1].map(
        (arm) => repeats.filter((both) => both[arm].passes && both[arm].status === "completed").length,
      )
      const { ranking } = outcomeOf(manifest, repeats.length, runs)
      expect(ranking.map(({ successes }) => successes)).toEqual(wins.toSorted((left, right) => right - left))
    }),
  )
})

test("one run claims no difference, and several clear ones do", () => {
  const summaryOf = (repeats) => {
    const runs = Array.from({ length: repeats }, (_, at) => [
      armRun("raw_tools", { passes: false, repeat: at + 1 }),
      armRun("cortex", { repeat: at + 1 }),
    ])
    return outcomeOf(manifest, repeats, runs.flat()).summary.verdict
  }
  expect(summaryOf(1)).toBe("No arm differs from raw_tools beyond chance")
  expect(summaryOf(5)).toBe("Beyond chance, cortex did better than raw_tools")
})

test("snapshots leave out what the fixture ignores, unless it was there or is allowed", () => {
  const rules = new Map([
    [".gitignore", "*.pyc\r\nbuild/\ndist/\n*.log\n"],
    ["logs/.gitignore", "!keep.log\n"],
  ])
  const leftOut = leftOutOfSnapshots(parsed({ allowed_changes: ["dist/*.js"] }), new Set(["old.log"]), rules)
  const hidden = (kind, paths) => paths.filter((path) => leftOut({ path, kind }))
  expect(
    hidden("file", [
      "a/b.pyc",
      "old.log",
      "logs/keep.log",
      "logs/x.log",
      "dist/a.js",
      "dist/a.map",
      "build",
      "A.PYC",
      "...",
    ]),
  ).toEqual(["a/b.pyc", "logs/x.log", "dist/a.map"])
  expect(hidden("directory", ["build", "dist", "a/.git", "src"])).toEqual(["build", "a/.git"])
})

test("scripts are told from data, and secrets in arguments are masked", () => {
  const files = (...operands) => operands.map((operand) => ({ operand, executable: false }))
  expect(scriptsAmong("/usr/bin/python3", files("/launch", "/out.log", "/x.py"))).toEqual(files("/launch", "/x.py"))
  expect(scriptsAmong("/launcher", files("/out.log"))).toEqual([])
  expect(maskArguments(["/l", "--api-key", "abc", "--max-tokens", "5"], [])).toEqual([
    "/l",
    "--api-key",
    "«redacted»",
    "--max-tokens",
    "5",
  ])
})

test("approval and the default folders come from the environment", () => {
  const approves = (value) => isApproved({ CORTEX_APPROVE_TRAJECTORY: value })
  expect([" Yes ", "1", "ON", "true", "0", "", undefined, "11"].filter(approves)).toEqual([" Yes ", "1", "ON", "true"])
  const state = (env, dotCortex) => operatorFolders(env, "/h", dotCortex).state
  expect(state({ CORTEX_STATE_DIR: "/s", CORTEX_HOME: "/c" })).toBe("/s")
  expect(state({ CORTEX_HOME: "/c" }, "/h/.cortex")).toBe("/c")
  expect(state({ XDG_STATE_HOME: "/x" }, "/h/.cortex")).toBe("/h/.cortex")
  expect([state({ XDG_STATE_HOME: "/x" }), state({})]).toEqual(["/x/cortex", "/h/.local/state/cortex"])
})
