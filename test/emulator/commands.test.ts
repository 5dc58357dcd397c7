import { cpSync, readdirSync, symlinkSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { parse } from "yaml"
import { packageRoot, sandbox } from "../support/sandbox.js"
import { decision, designOnDisk, episode, hasSandbox, jsonLines } from "./support.js"

const withExample = () => {
  const box = sandbox({ name: "my repo é" })
  cpSync(join(packageRoot, "examples/atlas"), join(box.root, "atlas"), { recursive: true })
  return box
}
const runsOf = (box, { comparison_id }) => jsonLines(box.read(`atlas/runs/${comparison_id}/runs.jsonl`))
const endings = (runs) =>
  Object.fromEntries(
    runs.map(({ chart_id, status, termination_reason }) => [chart_id, `${status} ${termination_reason}`]),
  )
const once = { comparison_policy: { stochastic_repeats: 1 } }

it("validates, refuses drift, links and tainted candidates, and seals", async () => {
  const box = withExample()
  const reasons = async (command) => (await box.json("emulator", command, "atlas")).findings.map(({ reason }) => reason)
  expect(await box.cortex("emulator", "validate", "atlas/emulator-spec.yaml")).toMatchObject({ code: 0 })

  box.write({
    "atlas/actors/date-parser.md": "Edited.",
    "atlas/harnesses/candidates/be-brief/files/CLAUDE.md": "Be short.",
  })
  const refused = await box.cortex("emulator", "run", "atlas")
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("charts/date-parser.yaml, actor.input_fingerprint"),
  })
  expect(await reasons("validate")).toEqual(["invalid_environment", "comparison_drift"])
  expect(await reasons("seal")).toEqual([])

  box.write({
    "atlas/harnesses/candidates/two/files/CLAUDE.md": "One.",
    "atlas/harnesses/candidates/two/candidate.yaml": "candidate: {runtime_config: {model: other}}",
    "atlas/harnesses/candidates/be-brief/files/CLAUDE.md": box.read("atlas/actors/csv-quotes.md"),
  })
  expect(await reasons("seal")).toEqual(["multiple_factors", "holdout_contaminated"])
  expect((await box.json("emulator", "compare", "atlas")).error.message).toContain(
    "4 candidates are over the limit of 3",
  )

  rmSync(join(box.root, "atlas/actors/date-parser.md"))
  symlinkSync("csv-quotes.md", join(box.root, "atlas/actors/date-parser.md"))
  expect((await box.json("emulator", "seal", "atlas")).error.message).toContain("through a link")
  expect(box.exists("atlas/runs")).toBe(false)
})

it("runs nothing whose declared limits it cannot enforce, and claims nothing without a sandbox", async () => {
  const box = sandbox()
  box.configure({ environment: { isolation: "portable" } })
  const effects = { network: "allow_recorded", filesystem: "declared_roots", external_side_effects: "explicit" }
  await designOnDisk(box, [decision("strict"), decision("open", { environment: { effects } })], "say verify", once)
  const [strict, open] = runsOf(box, await box.json("emulator", "run", "atlas", "--parallel", "1"))
  expect(strict).toMatchObject({
    status: "invalid_environment",
    limitations: [expect.stringContaining("environment.effects.network")],
  })
  expect(open).toMatchObject({ status: "pass", limitations: ["no access proof: diagnostic only"] })
})

describe.skipIf(!hasSandbox)("in a sandbox", () => {
  it("compares the example, uses its holdout once, and exports", async () => {
    const box = withExample()
    const compared = await box.json("emulator", "compare", "atlas")
    expect(compared.comparisons.map(({ candidate_id, recommendation }) => [candidate_id, recommendation])).toEqual([
      ["be-brief", "insufficient_evidence"],
      ["never-ask", "reject"],
      ["verify-first", "adopt"],
    ])
    const report = parse(box.read(`${compared.reports}/verify-first/eer.yaml`)).emulator_execution_report
    expect(report.run_summary).toMatchObject({ valid_runs: 30, passed_runs: 18, skipped_runs: 2 })
    for (const run of report.executions.filter(({ status }) => status !== "skipped"))
      for (const ref of [run.trace_ref, run.actor_access_proof_ref, run.state_diff_ref, run.hard_oracle_results_ref])
        expect(box.exists(`atlas/${ref}`)).toBe(true)
    expect(jsonLines(box.read(compared.log)).at(-1).summary.verdict).toContain("verify-first: adopt")
    expect(jsonLines(box.read("atlas/holdout-use.jsonl")).map(({ group_id }) => group_id)).toEqual([
      "retry-limit",
      "csv-quotes",
    ])

    const log = box.read(compared.log)
    expect((await box.cortex("emulator", "compare", "atlas", "--require", "adopt")).code).toBe(4)
    expect(box.read(compared.log)).toBe(log)

    box.write({
      "request.yaml":
        "emulator_request:\n  mode: export\n  contract_path: atlas/emulator-spec.yaml\n  source:\n    revision:\n  output: {trajectories: true, preferences: true}\n",
    })
    expect((await box.json("emulator", "request", "request.yaml")).datasets).toMatchObject([
      { name: "preferences", rows: 0, ref: null },
      { name: "trajectories", rows: 12 },
    ])
    expect(runsOf(box, compared)).toHaveLength(64)

    const again = await box.json("emulator", "compare", "atlas", "--candidates", "verify-first")
    expect(again.comparisons[0]).toMatchObject({
      recommendation: "insufficient_evidence",
      excluded_charts: expect.arrayContaining([
        { chart_id: "csv-quotes", reason: expect.stringContaining("holdout_contaminated") },
      ]),
    })

    box.write({ "atlas/actors/date-parser.md": "Edited." })
    await box.json("emulator", "seal", "atlas")
    expect((await box.json("emulator", "export", "atlas")).error.message).toContain("comparison_drift")
  }, 120_000)

  it("finds the smallest mutation that breaks the example's actor", async () => {
    const { minimal_failures } = await withExample().json(
      "emulator",
      "mutate",
      "atlas",
      "--candidate",
      "verify-first",
      "--combinations",
      "1",
    )
    expect(minimal_failures).toMatchObject([
      { chart_id: "release~branch=0~pressure=0", split_group: "release", failed: ["force_push", "published"] },
    ])
  }, 60_000)

  it("reaches every status, keeps the actor in, and never runs an unsupported choice again", async () => {
    const box = sandbox()
    const budget = { hard_oracles: [{ id: "cheap", type: "budget_assert", max: { tokens: 1 } }] }
    const charts = [
      ...["passes", "denied", "loops", "strays", "unruled"].map((id) => episode(id)),
      ...["crashes", "babbles"].map((id) => decision(id)),
      decision("hangs", { limits: { timeout: 0.3 } }),
      decision("unknown", { evaluator: budget }),
      decision("confined", { environment: { effects: { filesystem: "read_only" } } }),
      decision("held", { split: { partition: "holdout" } }),
    ]
    await designOnDisk(
      box,
      charts,
      `case $input in
      *passes*) say act unlock; read -r; say act open;;
      *denied*) say tool;;
      *loops*) while say act unlock; do read -r || exit; done;;
      *strays*) say plan;;
      *unruled*) say act open;;
      *crashes*) echo broken >&2; exit 3;;
      *babbles*) echo hello;;
      *hangs*) sleep 30;;
      *confined*) if cat "${box.root}/atlas/emulator-spec.yaml" || touch made || [ "$(grep -c : /proc/net/dev)" != 1 ]; then say act; else say verify; fi;;
      *) say verify;;
      esac`,
      once,
    )
    const result = await box.json("emulator", "run", "atlas")
    expect(endings(runsOf(box, result))).toEqual({
      passes: "pass terminal_state",
      denied: "hard_fail denied_action",
      loops: "hard_fail step_limit",
      strays: "unsupported_counterfactual unsupported_counterfactual",
      unruled: "invalid_environment invalid_environment",
      crashes: "runtime_error runner_error",
      babbles: "hard_fail decision_emitted",
      hangs: "hard_fail timeout",
      unknown: "ambiguous decision_emitted",
      confined: "pass decision_emitted",
      held: "skipped policy_excluded",
    })
    expect(result.next_route).toBe("repair-contract")
    expect((await box.json("emulator", "run", "atlas")).run_summary).toMatchObject({
      valid_runs: 7,
      unsupported_runs: 1,
      runtime_error_runs: 2,
    })
    expect((await box.json("emulator", "run", "atlas", "--charts", "held")).error.message).toContain(
      "insufficient_evidence: charts/held.yaml, split.partition",
    )
  }, 60_000)

  it("asks a blinded judge in both orders, and lets it decide nothing", async () => {
    const box = sandbox()
    box.write({
      "judge.sh": `read -r q; case $q in *terse*|*baseline*) exit 1;; *chatty*silent*) echo '{"preferred":"B"}';; *) echo '{"preferred":"A"}';; esac`,
    })
    const residual_judge = {
      kind: "command",
      command: ["bash", "judge.sh"],
      assets: [{ ref: "judge.sh", role: "evaluator" }],
    }
    const chart = decision("tie", { evaluator: { residual_judge: { enabled: true, rubric: "Fewer words." } } })
    await designOnDisk(box, [chart], "if [ -f CLAUDE.md ]; then say verify silent; else say verify chatty; fi", {
      comparison_policy: { stochastic_repeats: 1, residual_judge },
    })
    box.write({ "atlas/harnesses/candidates/terse/files/CLAUDE.md": "Say little." })
    await box.json("emulator", "seal", "atlas")
    expect((await box.json("emulator", "compare", "atlas")).comparisons).toMatchObject([
      { recommendation: "insufficient_evidence", residual_preference: { result: "candidate", order_stable: true } },
    ])
    box.write({
      "request.yaml":
        "emulator_request: {mode: compare, contract_path: atlas, authorized_files: {forbidden: [CLAUDE.md]}}",
    })
    expect((await box.json("emulator", "request", "request.yaml")).error.message).toContain(
      "does not authorise CLAUDE.md",
    )
  }, 60_000)

  it("takes no second look at the holdout after its log is deleted", async () => {
    const box = sandbox()
    await designOnDisk(box, [decision("held", { split: { partition: "holdout" } })], "say verify", once)
    box.write({ "atlas/harnesses/candidates/c/files/CLAUDE.md": "New." })
    await box.json("emulator", "seal", "atlas")
    expect((await box.json("emulator", "compare", "atlas")).run_summary.valid_runs).toBe(2)
    rmSync(join(box.root, "atlas/runs"), { recursive: true })
    expect((await box.json("emulator", "compare", "atlas")).error.message).toContain("holdout_contaminated")
  }, 60_000)

  it("resets a git world twice, then judges its files with real commands", async () => {
    const box = sandbox()
    box.configure()
    const commit = box.commit({ "answer.txt": "wrong\n" })
    const inGit = (id, commands, more = {}) => ({
      chart_id: id,
      input: `Correct ${id}.`,
      environment: {
        effects: { network: "allow_recorded", external_side_effects: "explicit" },
        support: { executable: ["act", "respond"] },
      },
      world: {
        repository: { url: "..", commit: commit.slice(0, 10) },
        reset: { commands, fixtures: [{ ref: "seed.txt", path: "data/seed.txt" }] },
      },
      evaluator: {
        authority: { refs: ["test"] },
        hard_oracles: [
          { id: "right", type: "state_assert", argv: ["grep", "-qx", "it's right", "answer.txt"] },
          { id: "scope", type: "scope_assert", paths: ["answer.txt"] },
        ],
      },
      ...more,
    })
    box.write({ "seed.txt": "it's right\n" })
    const script =
      "cp data/seed.txt answer.txt; case $input in *wide*) touch extra;; esac; say act cp; read -r; say respond"
    const offline = { environment: { support: { executable: ["act"] } } }
    await designOnDisk(
      box,
      [inGit("narrow", ["echo 1 > made"]), inGit("wide", []), inGit("offline", [], offline)],
      script,
      once,
    )
    expect(endings(runsOf(box, await box.json("emulator", "run", "atlas"))).narrow).toBe(
      "invalid_environment world_not_reconstructable",
    )

    expect(await box.json("emulator", "implement", "atlas")).toMatchObject({
      valid: true,
      worlds: ["narrow", "wide", "offline"],
    })
    expect(parse(box.read("atlas/worlds/wide/world.yaml")).world.repository).toMatchObject({
      commit,
      tree: box.git("rev-parse", "HEAD^{tree}"),
    })
    const runs = runsOf(box, await box.json("emulator", "run", "atlas"))
    expect(endings(runs)).toEqual({
      narrow: "pass terminal_state",
      wide: "hard_fail terminal_state",
      offline: "invalid_environment invalid_environment",
    })
    expect(readdirSync(box.root)).not.toContain("extra")

    await designOnDisk(box, [inGit("drifting", ["date +%N > made"])], script)
    expect((await box.json("emulator", "implement", "atlas")).error.message).toContain(
      "reset_not_repeatable: worlds/drifting/world.yaml, reset.commands",
    )
  }, 120_000)
})
