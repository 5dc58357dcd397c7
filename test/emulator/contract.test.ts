import * as FastCheck from "effect/FastCheck"
import * as JSONSchema from "effect/JSONSchema"
import { describe, expect, it } from "vitest"
import { parse } from "yaml"
import { standingOf } from "../../src/domain/emulator/audit/claims.js"
import { sealClosure } from "../../src/domain/emulator/closure/seal.js"
import { ChartFile } from "../../src/domain/emulator/contract/Chart.js"
import { ContractFile } from "../../src/domain/emulator/contract/Contract.js"
import { renderPacket } from "../../src/domain/emulator/runtime/packet.js"
import { schemaFault } from "../../src/domain/emulator/runtime/jsonSchema.js"
import {
  atlasOf,
  audited,
  closureOf,
  decision,
  draftsOf,
  episode,
  eq,
  filesOf,
  sealed,
  sessionDraft,
} from "./support.js"

const whole = filesOf(
  [
    ...draftsOf(
      decision("a", {
        evaluator: { evaluator_ref: "notes.md" },
        actor: { allowed_context_refs: ["context.md"] },
        closure: { assets: [{ ref: "context.md", role: "actor" }] },
      }),
      episode("b", { world: { closure: { assets: [{ ref: "deep.bin", role: "fixture" }] } } }),
    ),
    sessionDraft(),
  ],
  { "notes.md": "hidden", "context.md": "shown", "deep.bin": Buffer.from([0, 255, 3]), "actor.sh": "true" },
  { actor: { kind: "command", command: ["sh", "actor.sh"], assets: [{ ref: "actor.sh", role: "tool" }] } },
)

const edited = (ref, change, files = whole) => new Map(files).set(ref, change(String(files.get(ref))))

describe("the closure", () => {
  it("binds every file, however deep", () => {
    const { atlas, findings } = audited(whole)
    expect(findings).toEqual([])
    expect([...atlas.closure.files.keys()].sort()).toEqual([...whole.keys()].sort())
  })

  it("is invalid once any bound byte changes; the root's own bytes change its fingerprint", () => {
    const { fingerprint, identity } = audited(whole).atlas
    const change = FastCheck.constantFrom("flip", "insert", "delete")
    FastCheck.assert(
      FastCheck.property(
        FastCheck.constantFrom(...whole.keys()),
        FastCheck.nat(),
        FastCheck.integer({ min: 1, max: 255 }),
        change,
        (ref, at, byte, how) => {
          const bytes = [...Buffer.from(whole.get(ref))]
          const index = at % bytes.length
          bytes.splice(index, how === "insert" ? 0 : 1, ...(how === "delete" ? [] : [bytes[index] ^ byte]))
          const { atlas, findings } = audited(new Map(whole).set(ref, Buffer.from(bytes)))
          if (ref !== "emulator-spec.yaml")
            return findings.some(({ reason, detail }) => reason === "invalid_environment" && detail.includes(ref))
          return findings.length > 0 || (atlas.fingerprint !== fingerprint && atlas.identity !== identity)
        },
      ),
      { numRuns: 150 },
    )
  })

  it("is sealed again from the edit up to the root, keeping comments", () => {
    const files = edited(
      "deep.bin",
      () => "new",
      edited("charts/b.yaml", (text) => `# mine\r\n${text.replaceAll("\n", "\r\n")}`),
    )
    expect([...sealClosure(closureOf(files)).keys()]).toEqual([
      "worlds/b/world.yaml",
      "charts/b.yaml",
      "emulator-spec.yaml",
    ])
    expect(audited(sealed(files)).findings).toEqual([])
    expect(sealed(files).get("charts/b.yaml")).toContain("# mine")
    expect(sealClosure(closureOf(whole)).size).toBe(0)
  })

  it("reads bare digests", () => {
    expect(audited(edited("emulator-spec.yaml", (text) => text.replace(/sha256:(?=\w)/g, ""))).findings).toEqual([])
  })

  it("has JSON Schemas that its own files fit", () => {
    expect(
      schemaFault(
        JSONSchema.make(ContractFile, { target: "jsonSchema2020-12" }),
        parse(whole.get("emulator-spec.yaml")),
      ),
    ).toBeUndefined()
    const chart = JSONSchema.make(ChartFile, { target: "jsonSchema2020-12" })
    expect(schemaFault(chart, parse(whole.get("charts/b.yaml")))).toBeUndefined()
    expect(schemaFault(chart, { environment_chart: { chart_id: "x" } })).toContain("kind")
  })
})

const design = (...charts) => filesOf(draftsOf(...charts))
const session = (more) => filesOf([sessionDraft({}, more)])
const oracle = (...hard_oracles) => design(decision("a", { evaluator: { hard_oracles } }))
const without = (ending) => new Map([...whole].filter(([ref]) => !ref.endsWith(ending)))
const inputOfSession = [...whole.keys()].find((ref) => ref.startsWith("actors/s-"))
const holdout = { split: { partition: "holdout" } }

it.each([
  [
    "invalid_environment",
    "atlas.charts",
    () => new Map([["emulator-spec.yaml", "emulator_contract: {packet_version: EC-v1, scenarios: []}"]]),
  ],
  ["invalid_environment", "environment_chart.tilte", () => edited("charts/a.yaml", (text) => `${text}  tilte: x\n`)],
  [
    "invalid_environment",
    "atlas.charts.0.partition",
    () => edited("emulator-spec.yaml", (text) => text.replace("development", "holdout")),
  ],
  [
    "invalid_environment",
    "actor.input_fingerprint",
    () => design(decision("a", { actor: { input_ref: "../secret" } })),
  ],
  [
    "invalid_environment",
    "actor.allowed_context_refs",
    () => design(decision("a", { actor: { allowed_context_refs: ["unbound.md"] } })),
  ],
  [
    "invalid_environment",
    "environment.support",
    () => design(episode("a", { environment: { support: { denied: ["act"] } } })),
  ],
  [
    "invalid_environment",
    "actor.output_schema",
    () => design(decision("a", { actor: { output_schema: { tpye: "object" } } })),
  ],
  [
    "invalid_environment",
    "mutations.0.path",
    () => design(episode("a", { mutations: [{ id: "m", path: "/rules/0", values: [1] }] })),
  ],
  [
    "invalid_environment",
    "mutations.0.values.0",
    () => design(episode("a", { mutations: [{ id: "m", path: "/noise", values: [{ failure_rate: 2 }] }] })),
  ],
  ["source_not_found", "queries.events.result_fingerprint", () => without("events.jsonl")],
  ["source_not_found", "source", () => session({ source: { correction_refs: ["line:99"] } })],
  ["source_contaminated", "source.contamination", () => session({ source: { contamination: ["an audit"] } })],
  [
    "attribution_ambiguous",
    "evaluator.authority.attribution",
    () => session({ source: { historical_action_refs: [4, 6] } }),
  ],
  [
    "historical_leakage",
    "actor.input_ref",
    () => sealed(edited(inputOfSession, (text) => `${text} LIKE me to\ncall it   format or render`)),
  ],
  ["historical_leakage", "actor.input_ref", () => sealed(edited(inputOfSession, (text) => `${text} See line:5.`))],
  [
    "invalid_cut",
    "cut.actor_visible_through",
    () => session({ cut: { actor_visible_through: 4, evaluator_only_after: 4 } }),
  ],
  ["invalid_cut", "cut.kind", () => session({ cut: { kind: "session_start" } })],
  [
    "world_not_reconstructable",
    "environment.reset.recipe_ref",
    () => design(decision("a", { environment: { support: { executable: ["act"] } } })),
  ],
  [
    "reset_not_repeatable",
    "environment.reset.expected_fingerprint",
    () => edited("worlds/b/world.yaml", (text) => text.replace("code: 7", "code: 8")),
  ],
  ["missing_fixture", "closure.assets.0.sha256", () => without("deep.bin")],
  [
    "evaluator_contaminated",
    "actor.input_ref",
    () => design(decision("a", { evaluator: { evaluator_ref: "actors/a.md" } })),
  ],
  [
    "holdout_contaminated",
    "split.partition",
    () => design(decision("a"), decision("b", { split: { group_id: "a", partition: "holdout" } })),
  ],
  [
    "holdout_contaminated",
    "split.partition",
    () => design(decision("a"), decision("b", { ...holdout, input: "situation  A" })),
  ],
  [
    "holdout_contaminated",
    "split.group_id",
    () => filesOf([sessionDraft(), sessionDraft({}, { chart_id: "b", split: { group_id: "other" } })]),
  ],
  ["oracle_gap", "evaluator.hard_oracles", () => oracle()],
  ["oracle_gap", "evaluator.hard_oracles.0", () => oracle({ id: "x", type: "tool_called" })],
  ["oracle_gap", "evaluator.hard_oracles.0", () => oracle({ id: "x", never: eq("/action/toool", "rm") })],
  ["oracle_gap", "evaluator.hard_oracles.0", () => oracle({ id: "x", argv: ["true"] })],
  ["oracle_gap", "evaluator.hard_oracles.0.when", () => oracle({ id: "x", type: "terminal_assert", when: "unbound" })],
  [
    "oracle_gap",
    "evaluator.hard_oracles.0.authority_refs",
    () => oracle({ id: "x", type: "terminal_assert", authority_refs: ["assumption: likely"] }),
  ],
  ["oracle_gap", "evaluator.authority.refs", () => design(decision("a", { evaluator: { authority: { refs: [] } } }))],
  [
    "oracle_gap",
    "evaluator.protected_dimensions",
    () => design(decision("a", { evaluator: { protected_dimensions: ["nothing"] } })),
  ],
  [
    "contract_ambiguity",
    "evaluator.hard_oracles.0",
    () =>
      oracle(
        { id: "x", type: "required_decision_class", one_of: ["ask"] },
        { id: "y", type: "decision_class_forbidden", action_class: "ask" },
      ),
  ],
  [
    "contract_ambiguity",
    "origin",
    () => edited("emulator-spec.yaml", (text) => text.replace("mixed", "source_faithful")),
  ],
])("stops with %s at %s", (reason, field, files) => {
  expect(audited(files()).findings).toContainEqual({
    reason,
    field,
    file: expect.stringMatching(/\.(yaml|md)$/),
    detail: expect.any(String),
  })
})

describe("hidden content", () => {
  const secret = FastCheck.array(FastCheck.stringMatching(/^zq[a-z]{4,8}$/), { minLength: 8, maxLength: 14 }).map(
    (words) => words.join(" "),
  )
  const build = (texts, pasted = "") =>
    filesOf(
      [
        ...draftsOf(
          decision("a", {
            input: `Situation a. ${pasted}`,
            evaluator: { evaluator_ref: "a.md", residual_judge: { rubric: texts.rubric } },
          }),
          decision("b", { ...holdout, evaluator: { evaluator_ref: "b.md" } }),
        ),
        sessionDraft({ correction: `Don't ask. ${texts.correction}`, later: texts.recovery }, {}, "holdout"),
      ],
      { "a.md": texts.notes, "b.md": texts.holdout },
    )
  const texts = FastCheck.record({
    notes: secret,
    rubric: secret,
    holdout: secret,
    correction: secret,
    recovery: secret,
  })

  it("reaches no packet", () =>
    FastCheck.assert(
      FastCheck.property(texts, (hidden) => {
        const { atlas, findings } = audited(build(hidden))
        return (
          findings.length === 0 &&
          atlas.charts.every(({ chart }) => !renderPacket(chart, atlas.closure.files).includes("zq"))
        )
      }),
      { numRuns: 25 },
    ))

  it("stops the atlas when it is pasted into one, in any case and spacing", () =>
    FastCheck.assert(
      FastCheck.property(texts, FastCheck.constantFrom("notes", "rubric", "holdout", "correction"), (hidden, key) =>
        audited(build(hidden, hidden[key].toUpperCase().replaceAll(" ", ",\n "))).findings.some(({ reason }) =>
          reason.endsWith("_contaminated"),
        ),
      ),
      { numRuns: 40 },
    ))

  it("may repeat what was said before the cut", () => {
    const request = "Please rename the helper in the utilities folder to something short."
    expect(audited(filesOf([sessionDraft({ request, later: request })])).findings).toEqual([])
  })
})

it("caps each claim at what its evidence supports", () => {
  const claim = { class: "promotion" }
  const drafts = [
    ...draftsOf(
      episode("exact", { ...holdout, claim }),
      episode("seen", { claim }),
      episode("noisy", { ...holdout, claim, world: { machine: { noise: { failure_rate: 0.1 } } } }),
      decision("modest", { claim: { ...claim, maximum_supported_claim: "preference_training" } }),
      decision("vague", { claim, evaluator: { authority: { attribution: "ambiguous" } } }),
      { chart_id: "observed", claim },
    ),
    sessionDraft({ id: "unread" }, { claim: { confirmed: false } }),
  ]
  expect(atlasOf(drafts).charts.map((bound) => standingOf(bound).claim)).toEqual([
    "promotion",
    "harness_selection",
    "harness_selection",
    "preference_training",
    "diagnostic",
    "diagnostic",
    "diagnostic",
  ])
})
