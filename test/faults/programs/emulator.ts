// The emulator's commands, on a small atlas at /atlas.
import * as Effect from "effect/Effect"
import { expect } from "vitest"
import { parseRecord } from "../../../src/domain/files/jsonLines.js"
import { compareHarnesses } from "../../../src/services/emulator/compare.js"
import { designAtlas } from "../../../src/services/emulator/design.js"
import { exportExperiment } from "../../../src/services/emulator/export.js"
import { implementWorlds } from "../../../src/services/emulator/implement.js"
import { mutateCharts } from "../../../src/services/emulator/mutate.js"
import { runHarness } from "../../../src/services/emulator/run.js"
import { confirmCharts, sealAtlas } from "../../../src/services/emulator/seal.js"
import { Store } from "../../../src/services/ports/Store.js"
import { addCandidate, design, fakeAtlas, place } from "../../emulator/fakeAtlas.js"
import { decision } from "../../emulator/support.js"
import { ran, said, transcript, typed } from "../../evidence/support.js"
import { shop } from "../../support/fakeShop.js"
import { NOW } from "../machine.js"
import { inTurn } from "./support.js"

const on = (program, options) => () => program(place, options)
const designing = (source) => () => designAtlas({ source, out: place.folder })
const seal = on(sealAtlas)

const plain = fakeAtlas([decision("one")], 2)
const heldOut = fakeAtlas(
  ["one", "two"].map((id) => decision(id, { split: { partition: "holdout" } })),
  1,
)
const varied = fakeAtlas([
  decision("one", {
    input: "Release {{version}}.",
    actor: { variables: { version: "1" } },
    mutations: [{ id: "version", path: "/variables/version", values: ["2", "3"], preserves: ["verifies"] }],
  }),
])
const withTask = shop({ size: 1, files: { "CLAUDE.md": "HELP", ".claude/rules/short.md": "Be brief." } })
const fromTasks = designing({ kind: "tasks" })
const fromSession = designing({ kind: "sessions", sessions: ["/session.jsonl"] })
const session = {
  "/session.jsonl": transcript(
    [typed("Rename the helper."), ran("ls"), said("Shall I rename it?"), typed("Stop asking and do it")],
    { at: NOW },
  ),
}

const valid = { changes: ["/atlas/"], outcome: ({ findings }) => expect(findings).toEqual([]) }
/** An edit of several files that was cut short reads as drift, and the refusal says to seal. */
const thenSealing = (run) => ({
  ...valid,
  run,
  wholeOnInterrupt: true,
  alwaysAt: /at Store.write/,
  remedy: { says: "cortex emulator seal", program: inTurn(seal, run) },
})

const experiment = (valid_runs, passed_runs) => ({
  changes: ["/atlas/runs/", "/atlas/reports/", "/atlas/holdout-use.jsonl", "/atlas/.lock"],
  varies: /^\/atlas\/(runs\/[^/]+\/(rollouts|runs)|reports\/|holdout-use)/,
  outcome: ({ comparison_id, comparisons, run_summary }, disk) => {
    const records = (file) => (disk[`/atlas/${file}`] ?? "").split("\n").flatMap((line) => parseRecord(line) ?? [])
    expect(run_summary).toMatchObject({ valid_runs, passed_runs })
    const runs = records(`runs/${comparison_id}/runs.jsonl`).map(({ run_id }) => run_id)
    const attempts = records(`runs/${comparison_id}/rollouts.jsonl`).filter(({ v }) => v).length
    expect([runs.length, new Set(runs).size], "rows of runs.jsonl").toEqual([attempts, attempts])
    expect(
      records("holdout-use.jsonl")
        .map(({ group_id }) => group_id)
        .sort(),
    ).toEqual(comparisons.length > 0 ? ["one", "two"] : [])
    for (const { reason } of comparisons) expect(reason).toContain("2 targeted holdout charts improved")
    expect(disk[`/atlas/reports/${comparison_id}/summary.md`]).toContain(`${valid_runs} / ${passed_runs} /`)
  },
})
const comparing = {
  world: heldOut,
  before: inTurn(design, addCandidate, seal),
  run: on(compareHarnesses, { parallel: 2 }),
  ...experiment(4, 2),
}

export const emulator = {
  "emulator design": { world: plain, run: design, ...valid },
  "emulator design, from tasks": { world: withTask, run: fromTasks, alwaysAt: /^tear/, ...valid },
  "emulator design, adding a session": {
    world: plain,
    elsewhere: session,
    before: design,
    run: fromSession,
    ...valid,
  },
  "emulator seal": {
    world: plain,
    before: inTurn(design, addCandidate, () =>
      Effect.flatMap(Store, (store) => store.write("/atlas/actors/one.md", "Edited.")),
    ),
    run: seal,
    wholeOnInterrupt: true,
    ...valid,
  },
  "emulator confirm": {
    world: fakeAtlas([decision("one", { claim: { confirmed: false } })]),
    before: design,
    ...thenSealing(on(confirmCharts, ["one"])),
  },
  "emulator implement": { world: withTask, before: fromTasks, ...thenSealing(on(implementWorlds)) },
  "emulator run": { world: plain, before: design, run: on(runHarness), ...experiment(2, 0) },
  "emulator run, in a git world": {
    world: withTask,
    before: inTurn(fromTasks, on(implementWorlds)),
    run: on(runHarness, { repeats: 1 }),
    ...experiment(1, 1),
  },
  "emulator mutate": { world: varied, before: design, run: on(mutateCharts), ...experiment(3, 0) },
  "emulator compare": comparing,
  "emulator compare, resumed": { ...comparing, killedAt: { rollout: 3 } },
  "emulator export": {
    world: plain,
    before: inTurn(design, addCandidate, seal, on(runHarness, { candidate: "verify" })),
    run: on(exportExperiment, { datasets: ["curriculum"] }),
    changes: ["/atlas/"],
    parts: /^\/atlas\/(datasets|reports)\/.*/,
  },
}
