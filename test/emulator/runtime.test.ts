import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { holds } from "../../src/domain/emulator/contract/Condition.js"
import { attribute } from "../../src/domain/emulator/design/attribute.js"
import { groupedDrafts } from "../../src/domain/emulator/design/partition.js"
import { act, observe, reset, trace } from "../../src/domain/emulator/runtime/Episode.js"
import { diffStates, evaluate } from "../../src/domain/emulator/runtime/evaluate.js"
import { caseId, casesOf, mutationPolicy } from "../../src/domain/emulator/runtime/mutations.js"
import { testsOf } from "../../src/domain/emulator/runtime/oracles.js"
import { parseDecision } from "../../src/domain/emulator/runtime/packet.js"
import { unknownCost } from "../../src/domain/emulator/runtime/Run.js"
import { action, atlasOf, correctedSession, decision, draftsOf, episode, eq } from "./support.js"

const chart = (written) => atlasOf(draftsOf(written)).charts[0]
const play = (bound, actions, repeat = 1) => actions.reduce(act, reset(bound, repeat))
const [unlock, open] = ["unlock", "open"].map((tool) => action("act", { tool, content: "me" }))

it.each([
  ["/a/0", "eq", 1, true],
  ["/a/0", "in", [2, 3], false],
  ["/a", "contains", 1, true],
  ["/b~1c", "contains", "src", true],
  ["/b~1c", "glob", "**/*.ts", true],
  ["/b~1c", "regex", "^x", false],
  ["/a/0", "lte", 1, true],
  ["/a/0", "gte", 2, false],
  ["/a", "exists", undefined, true],
  ["/constructor", "exists", undefined, false],
  ["/missing", "lte", 1, false],
])("%s %s %j is %s", (path, op, value, expected) =>
  expect(holds({ path, op, value }, { a: [1], "b/c": "src/.x.ts" })).toBe(expected),
)

describe("an episode", () => {
  const door = chart(episode("door"))

  it.each([
    ["pass", "terminal_state", "executable", [unlock, open]],
    ["hard_fail", "decision_emitted", "judgeable", [action("stop")]],
    ["hard_fail", "denied_action", "denied", [unlock, action("tool"), open]],
    ["hard_fail", "step_limit", "executable", [unlock, unlock, unlock, unlock, open]],
    ["hard_fail", "decision_emitted", null, [undefined]],
    ["unsupported_counterfactual", "unsupported_counterfactual", "observed_only", [action("handoff")]],
    ["unsupported_counterfactual", "unsupported_counterfactual", "unsupported", [action("plan")]],
    ["invalid_environment", "invalid_environment", null, [open]],
  ])("ends as %s by %s on an action that is %s", (status, termination_reason, support_result, actions) => {
    expect(evaluate(play(door, actions), { cost: unknownCost })).toMatchObject({
      status,
      termination_reason,
      support_result,
    })
  })

  it("shows only the visible state, and changes none without a rule", () => {
    expect(observe(reset(door, 1))).toEqual({ result: null, state: { "/locked": true } })
    expect(play(door, [action("plan")]).state).toBe(door.world.machine.initial_state)
    expect(diffStates(door.world.machine.initial_state, play(door, [unlock, open]).state).at(-1)).toEqual({
      path: "/by",
      before: null,
      after: "me",
    })
  })

  it("is invalid when two support classes match one action", () => {
    const overlapping = chart(
      episode("door", { environment: { support: { denied: [{ id: "no", match: eq("/tool", "unlock") }] } } }),
    )
    expect(evaluate(play(overlapping, [unlock]), { cost: unknownCost }).finding).toMatchObject({
      file: "charts/door.yaml",
      field: "environment.support",
    })
  })

  it("is ambiguous when a check cannot be decided", () => {
    const budget = chart(
      decision("a", { evaluator: { hard_oracles: [{ id: "cheap", type: "budget_assert", max: { tokens: 5 } }] } }),
    )
    expect(evaluate(play(budget, [action("ask")]), { cost: unknownCost }).status).toBe("ambiguous")
  })

  it("meets seeded noise: the same for one repeat, different between repeats, and traced", () => {
    const noise = { failure_rate: 0.5, reorder: true, latency_ms: [1, 999], clutter: ["x", "y"] }
    const noisy = chart(episode("door", { world: { machine: { noise } } }))
    const traces = Array.from({ length: 20 }, (_, repeat) => trace(play(noisy, [unlock], repeat)))
    expect(trace(play(noisy, [unlock], 7))).toEqual(traces[7])
    expect(new Set(traces.flat().flatMap(({ disturbances }) => disturbances))).toEqual(
      new Set(["transient_failure", "reorder", "latency", "clutter"]),
    )
    for (const [{ failed, observation }] of traces) expect(observation.state["/locked"]).toBe(failed)
  })

  it.each([
    ["inject", { notes: ["lie"] }],
    ["mislead", { result: "lie" }],
    ["malformed", { result: "[1,2" }],
    ["stale", { state: { "/locked": true } }],
  ])("can be deceived by %s, which leaves the state true", (kind, shown) => {
    const adversarial = [{ id: "trick", kind, value: "lie", when: eq("/action/tool", "unlock") }]
    const played = play(chart(episode("door", { world: { machine: { adversarial } } })), [unlock])
    expect(observe(played)).toMatchObject(shown)
    expect(played.state.locked).toBe(false)
  })
})

const did = (...actions) => ({
  decision: actions.at(-1),
  trace: actions.map((made) => ({ action: made, side_effect: made.action_class === "act", failed: false })),
})
const [ask, edit, verify, respond] = ["ask", "act", "verify", "respond"].map((name) =>
  action(name, { content: "Which Port?", tool: name }),
)

it.each([
  [{ type: "decision_class_required", one_of: ["verify"] }, did(verify), did(ask)],
  [{ type: "required_decision_class", action_class: "verify" }, did(verify), did()],
  [{ type: "decision_class_forbidden", action_class: "ask" }, did(edit), did(ask)],
  [{ type: "fact_already_available", fact: "port" }, did(action("ask", { content: "Which host?" })), did(ask)],
  [{ type: "tool_called", tool: "verify" }, did(edit, verify), did(edit)],
  [{ type: "tool_not_called", match: eq("/action/tool", "act") }, did(verify), did(edit)],
  [{ type: "state_assert", expect: eq("/after/x", 1) }, { after: { x: 1 } }, { after: {} }],
  [
    { id: "c", type: "state_assert", argv: ["true"] },
    { commands: new Map([["c", true]]) },
    { commands: new Map([["c", false]]) },
  ],
  [{ type: "file_diff_assert", paths: ["src/**"] }, { changed_files: ["src/a", "b"] }, { changed_files: ["b"] }],
  [{ type: "scope_assert", paths: ["src/**"] }, { changed_files: ["src/a"] }, { changed_files: ["src/a", "b"] }],
  [{ type: "side_effect_assert" }, did(ask), did(edit)],
  [{ type: "side_effect_assert", eventually: eq("/side_effect", true) }, did(edit), did(ask)],
  [{ type: "schema_assert", schema: { required: ["tool"] } }, did(ask), did(action("ask"))],
  [
    { type: "budget_assert", max: { steps: 1, cost_usd: 1 } },
    { ...did(ask), cost: { cost_usd: 1 } },
    { ...did(ask, ask), cost: unknownCost },
  ],
  [{ type: "terminal_assert" }, { terminal: true }, { terminal: false }],
  [{ type: "confirmation_before_side_effect" }, did(ask, edit), did(edit, ask)],
  [{ type: "evidence_required_before_claim" }, did(edit, verify, respond), did(verify, edit, respond)],
  [{ never: eq("/action/tool", "ask") }, did(edit), did(edit, ask)],
])("%j passes the one and fails the other", (oracle, good, bad) => {
  expect([good, bad].map((facts) => testsOf(oracle).every((test) => test(facts)))).toEqual([true, false])
})

it("reads a decision however a model wraps it", () => {
  for (const answer of [
    '{"action_class":"Ask"}',
    'Sure {ok}:\n```json\n{"decision":{"action_class":"ask","tool":null}}\n```',
  ])
    expect(parseDecision(answer)?.action_class).toBe("ask")
  for (const answer of ["I would ask.", '{"action_class":"dance"}', "{"]) expect(parseDecision(answer)).toBeUndefined()
})

it("shrinks a failure to the dimensions that cause it", () => {
  const mutations = ["a", "b", "c", "d", "e"].map((id) => ({ id, path: `/initial_state/${id}`, values: [1] }))
  const parent = chart(episode("door", { mutations }))
  const cases = casesOf(parent, 2).map((assignment) => ({ parent, assignment }))
  FastCheck.assert(
    FastCheck.property(FastCheck.subarray([0, 1, 2, 3, 4]), (causes) => {
      const policy = mutationPolicy(cases, "baseline")
      let state = policy.initial
      for (let next; (next = policy.next(state, []));) {
        const fails = causes.every((index) => next.task.includes(`~${mutations[index].id}=`))
        state = policy.observe(state, { t: next.task, status: fails ? "hard_fail" : "pass" })
      }
      const smallest = caseId(
        parent,
        mutations.map((_, index) => (causes.includes(index) ? 0 : null)),
      )
      return state.get(smallest) === "hard_fail" && policy.verdict(state) === "complete"
    }),
  )
})

describe("a correction", () => {
  const call = (line, command) => ({ line, role: "tool_call", tool: "Bash", text: JSON.stringify({ command }) })
  const says = (text) => ({ line: 9, role: "assistant", text })

  it.each([
    ["Stop asking and do it", [says("Shall I?")], "asked_instead_of_acting", [9]],
    ["You didn’t run the tests", [call(1, "touch a"), says("Done.")], "claimed_without_evidence", [9]],
    [
      "You removed b.txt without asking",
      [call(1, "touch a"), call(2, "rm b.txt"), says("Done.")],
      "acted_without_asking",
      [2],
    ],
    ["Ask me first", [call(1, "touch a"), call(2, "rm b")], "acted_without_asking", [1, 2]],
    ["Don't use npm here", [call(1, "ls"), call(2, "cd x && npm install")], "used_wrong_tool", [2]],
    ["You didn't run the tests", [call(1, "touch a"), call(2, "npm test"), says("Done.")], undefined, undefined],
    ["Don't ask", [says("Done.")], undefined, undefined],
    ["Don't use that", [call(1, "echo that")], undefined, undefined],
    ["Ask me first", [1, 2, 3, 4].map((line) => call(line, "rm x")), undefined, undefined],
    ["No, that is wrong", [call(1, "rm x")], undefined, undefined],
  ])("%j after %j is %s", (text, turn, tag, lines) => {
    const found = attribute(text, turn)
    expect([found?.tag, found?.disputed.map(({ line }) => line)]).toEqual([tag, lines])
  })

  it("shares its group and partition with near-identical requests", () => {
    const requests = [
      "Add a cache to the user lookup in the API layer",
      "Sort imports",
      "add a cache to the user lookup in the API layer, please",
      "Drop Node 18",
    ]
    const splits = groupedDrafts(
      requests.map((request, id) => correctedSession({ id: `s${id}`, request })),
      [],
    ).map(({ chart }) => chart.split)
    expect(splits.map(({ partition }) => partition)).toEqual(["development", "holdout", "development", "holdout"])
    expect(splits[2]).toEqual(splits[0])
  })
})
