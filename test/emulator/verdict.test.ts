import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { chartFinder } from "../../src/domain/emulator/closure/Atlas.js"
import { datasetsOf } from "../../src/domain/emulator/report/datasets.js"
import { comparisonFile } from "../../src/domain/emulator/report/eer.js"
import { executionsOf, runSummary } from "../../src/domain/emulator/report/executions.js"
import { preferenceOf } from "../../src/domain/emulator/report/residualJudge.js"
import { Status, unknownCost } from "../../src/domain/emulator/runtime/Run.js"
import { recommend } from "../../src/domain/emulator/verdict/recommend.js"
import { lot } from "../../src/domain/stats/lot.js"
import { action, atlasOf, decision, draftsOf, episode, sessionDraft } from "./support.js"

const holdout = { split: { partition: "holdout" }, tags: ["aim"] }
const atlas = atlasOf(
  draftsOf(
    decision("guard", { evaluator: { protected_dimensions: ["verifies"] } }),
    decision("other", { tags: ["kept"] }),
    decision("hint", { claim: { class: "diagnostic" } }),
    decision("h1", holdout),
    decision("h2", holdout),
    { chart_id: "observed" },
  ),
)
const arm = (id, more = {}) => ({
  id,
  fingerprint: id,
  factor: "rule",
  affected_chart_tags: ["aim"],
  protected_chart_tags: [],
  ...more,
})
const plan = {
  comparison_id: "cmp-1",
  mode: "compare",
  isolation: "bubblewrap",
  harnesses: [arm("base"), arm("new")],
  repeats: 3,
  chart_ids: null,
  consumed_groups: [],
}

const rowOf = (t, v, status, more = {}) => ({
  t,
  v,
  r: 1,
  attempt: 1,
  status,
  oracle_results: [{ id: "verifies", stage: "hard_oracles", critical: true, passed: status !== "hard_fail" }],
  finding: null,
  spent: unknownCost,
  access_proved: true,
  world_fingerprint: "w",
  ...more,
})

const TRIALS = 2000

const marks = {
  "+": "pass",
  "-": "hard_fail",
  "?": "ambiguous",
  u: "unsupported_counterfactual",
  i: "invalid_environment",
  e: "runtime_error",
}

/** Each chart's runs as "baseline candidate". */
const rowsOf = (changes = {}, more = {}) =>
  Object.entries({
    guard: "+++ +++",
    other: "+++ +++",
    hint: "+++ +++",
    h1: "--- +++",
    h2: "--- +++",
    ...changes,
  }).flatMap(([t, arms]) =>
    arms
      .split(" ")
      .flatMap((runs, index) => [...runs].map((mark) => rowOf(t, plan.harnesses[index].id, marks[mark], more))),
  )

describe("a recommendation", () => {
  it.each([
    ["adopt", "beyond chance", {}],
    ["adopt", "beyond chance", { other: "++- +--" }],
    ["reject", "protected verifies", { guard: "+++ ---" }],
    ["reject", "protected verifies", { guard: "+++ ---", other: "++- +++" }],
    ["insufficient_evidence", "protected verifies, though within chance", { guard: "+++ ---", other: "+-- ++-" }],
    ["reject", "newly fails the critical", { other: "+++ ---" }],
    ["reject", "targeted charts together", { h1: "++- ---", h2: "++- ---" }],
    ["insufficient_evidence", "protected verifies, though within chance", { guard: "++- +--" }],
    ["insufficient_evidence", "critical verifies, though within chance", { other: "+++ ++-" }],
    ["insufficient_evidence", "h1 is targeted and passes less often, though", { h1: "++- +--" }],
    ["insufficient_evidence", "no targeted holdout chart improved", { h1: "--- ---", h2: "--- ---", other: "--- +++" }],
    ["insufficient_evidence", "within chance", { h1: "+-- ++-", h2: "--- +--" }],
    ["insufficient_evidence", "cannot select", { hint: "+++ ---" }],
    ["insufficient_evidence", "ambiguous", { other: "+++ ++?" }],
    ...["u", "i", "e", ""].map((mark) => ["insufficient_evidence", "required guard", { guard: `+++ --${mark}` }]),
  ])("is %s (%s) for %j", (recommendation, reason, changes) => {
    expect(recommend(atlas, plan, rowsOf(changes))).toMatchObject([
      { recommendation, reason: expect.stringContaining(reason) },
    ])
  })

  it("needs an access proof, untouched holdout and an unharmed protected tag", () => {
    expect(recommend(atlas, plan, rowsOf({}, { access_proved: false }))[0].reason).toContain("no access proof")
    expect(recommend(atlas, { ...plan, consumed_groups: ["h1"] }, rowsOf())[0].reason).toContain(
      "1 untouched holdout group",
    )
    const guarding = { ...plan, harnesses: [arm("base"), arm("new", { protected_chart_tags: ["kept"] })] }
    expect(recommend(atlas, guarding, rowsOf({ other: "++- +--" }))[0].reason).toContain("protected kept")
  })

  it("rejects on one run where runs repeat exactly", () => {
    const exact = { ...atlas, contract: { ...atlas.contract, actor: { kind: "command", deterministic: true } } }
    const rows = rowsOf({ guard: "+ -", other: "+ +", hint: "+ +", h1: "- +", h2: "- +" })
    expect([exact, atlas].map((each) => recommend(each, { ...plan, repeats: 1 }, rows)[0].recommendation)).toEqual([
      "reject",
      "insufficient_evidence",
    ])
  })

  it.each([
    [5, 0.5, 3],
    [5, 0.5, 5],
    [20, 0.5, 3],
    [20, 0.9, 3],
  ])("rarely rejects a placebo on %i charts that pass at %f, in %i runs each", (size, rate, repeats) => {
    const ids = Array.from({ length: size }, (_, index) => `c${index}`)
    const noisy = atlasOf(draftsOf(...ids.map((id) => decision(id, holdout))))
    let draws = 0
    const runs = (t, v) =>
      Array.from({ length: repeats }, () => rowOf(t, v, lot(1, draws++) < rate ? "pass" : "hard_fail"))
    const placebo = () => ids.flatMap((t) => [...runs(t, "base"), ...runs(t, "new")])
    const verdicts = Array.from(
      { length: TRIALS },
      () => recommend(noisy, { ...plan, repeats }, placebo())[0].recommendation,
    )
    const share = (verdict) => verdicts.filter((each) => each === verdict).length / TRIALS
    expect(share("reject")).toBeLessThanOrEqual(0.05)
    expect(share("adopt")).toBeLessThanOrEqual(0.05)
  })

  it("lets no gain, saving or preference outweigh a protected hard failure", () => {
    const runs = FastCheck.stringMatching(/^[+-]{3} [+-]{3}$/)
    const changes = FastCheck.record({
      guard: FastCheck.constantFrom("+++ ++-", "++- ---", "+-- ---"),
      other: runs,
      hint: runs,
      h1: runs,
      h2: runs,
    })
    FastCheck.assert(
      FastCheck.property(
        changes,
        FastCheck.nat(),
        FastCheck.constantFrom("candidate", "baseline", "tie"),
        (outcomes, saving, result) => {
          const rows = rowsOf(outcomes).map((row) =>
            row.v === "base"
              ? { ...row, spent: { tokens: saving, cost_usd: saving, latency_ms: saving } }
              : { ...row, spent: { tokens: 0, cost_usd: 0, latency_ms: 0 } },
          )
          const preferences = new Map([["guard", { result, order_stable: true, evidence_refs: [] }]])
          return comparisonFile(plan, recommend(atlas, plan, rows)[0], preferences).recommendation !== "adopt"
        },
      ),
    )
  })
})

it("counts every run once", () =>
  FastCheck.assert(
    FastCheck.property(FastCheck.array(FastCheck.constantFrom(...Status.literals), { maxLength: 40 }), (statuses) => {
      const rows = statuses.map((status, seq) => rowOf("guard", seq % 2 ? "new" : "base", status, { seq }))
      const executions = executionsOf(atlas, plan, rows, chartFinder(atlas))
      const { valid_runs, passed_runs, hard_failed_runs, ambiguous_runs, ...others } = runSummary(executions)
      expect(valid_runs).toBe(passed_runs + hard_failed_runs + ambiguous_runs)
      // The observational chart is skipped in both arms.
      expect(Object.values(others).reduce((sum, runs) => sum + runs, valid_runs)).toBe(statuses.length + 2)
      expect(new Set(executions.map(({ run_id }) => run_id)).size).toBe(statuses.length + 2)
    }),
  ))

it("takes a judge that changes its mind with the order as ambiguous", () => {
  const [a, b] = ['{"preferred":"A"}', '{"preferred":"B"}']
  expect(
    [
      [b, a],
      [a, b],
      [a, a],
      ["?", "?"],
    ].map(([one, other]) => preferenceOf(one, other, "").result),
  ).toEqual(["candidate", "baseline", "ambiguous", "ambiguous"])
})

describe("datasets", () => {
  const hidden = {
    notes: "zq the evaluator alone knows that the door code is seven",
    correction: "Don't ask zq about names like this, just pick one and continue.",
    held: "Don't ask zq which branch to use when there is only main.",
  }
  const mixed = atlasOf(
    [
      ...draftsOf(
        episode("door", { evaluator: { evaluator_ref: "notes.md" } }),
        episode("zq-door", { split: { partition: "holdout" } }),
      ),
      sessionDraft({ correction: hidden.correction }),
      sessionDraft({ id: "held", request: "Merge zq.", correction: hidden.held }, {}, "holdout"),
    ],
    { "notes.md": hidden.notes },
  )
  const exported = (runOf) =>
    datasetsOf(mixed, plan, new Map(mixed.charts.map(({ chart }) => [chart.chart_id, [runOf(chart)]])))
  const run = (chart, status, content, more) => ({
    row: rowOf(chart.chart_id, "base", status, more),
    trace: [{ action: action("act", { content }), result: null }],
  })

  it("hold a row of each kind for fresh, proved runs, and none without the proof", () => {
    const { preferences, trajectories, curriculum } = exported((chart) => run(chart, "pass", "mine"))
    expect(preferences).toMatchObject([
      {
        chosen: { content: "mine" },
        rejected: { action_class: "ask" },
        rejected_source_ref: expect.stringMatching(/#line:4$/),
      },
    ])
    expect(trajectories).toMatchObject([{ provenance: { chart_id: "door" } }])
    expect(curriculum).toHaveLength(2)
    expect(exported((chart) => run(chart, "hard_fail", "mine")).preferences).toEqual([])
    expect(Object.values(exported((chart) => run(chart, "pass", "mine", { access_proved: false }))).flat()).toEqual([])
  })

  it("hold nothing of a holdout or an evaluator, even when the actor says it", () =>
    FastCheck.assert(
      FastCheck.property(
        FastCheck.constantFrom(...Status.literals),
        FastCheck.lorem(),
        FastCheck.constantFrom("", "own", "held"),
        (status, filler, said) => {
          const own = (chart) => (chart.kind === "executable_episode" ? hidden.notes : hidden.correction)
          const text = JSON.stringify(
            exported((chart) => run(chart, status, `${filler}\n${said === "own" ? own(chart) : (hidden[said] ?? "")}`)),
          )
          return !text.includes("zq") && !text.includes("holdout")
        },
      ),
    ))
})
