import { readdirSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import * as Effect from "effect/Effect"
import { expect, it } from "vitest"
import { inFakeWorld } from "../../src/layers/fake/index.js"
import { compareHarnesses } from "../../src/services/emulator/compare.js"
import { sealAtlas } from "../../src/services/emulator/seal.js"
import { readOptional } from "../../src/services/files.js"
import { sandbox } from "../support/sandbox.js"
import { addCandidate, design, fakeAtlas, place } from "./fakeAtlas.js"
import { decision, designOnDisk, hasSandbox, jsonLines } from "./support.js"

const logIn = (box) => {
  const [id] = box.exists("atlas/runs") ? readdirSync(join(box.root, "atlas/runs")) : []
  const log = `atlas/runs/${id}/rollouts.jsonl`
  return box.exists(log) ? box.read(log) : ""
}

const holdout = { split: { partition: "holdout" } }

it("stops a comparison at its budget with no recommendation, and a larger budget finishes it", () => {
  const world = fakeAtlas([decision("seen"), decision("h1", holdout), decision("h2", holdout)])
  let paid = 0
  return Effect.gen(function* () {
    yield* Effect.all([design(), addCandidate(), sealAtlas(place)])
    const compare = (budgetUsd) => compareHarnesses(place, { budgetUsd, parallel: 4 })

    const stopped = yield* compare(0.55)
    expect(stopped.comparisons).toMatchObject([{ recommendation: "insufficient_evidence" }])
    expect(jsonLines(yield* readOptional(stopped.log)).at(-1)).toMatchObject({ stop: "budget" })
    yield* compare(0.55)
    expect([paid, yield* readOptional("/atlas/holdout-use.jsonl")]).toEqual([5, undefined])

    // This one stops within the holdout, which must still count for the rest of the same comparison.
    expect((yield* compare(0.95)).comparisons).toMatchObject([{ recommendation: "insufficient_evidence" }])
    const finished = yield* compare(5)
    expect(finished).toMatchObject({ log: stopped.log, comparisons: [{ recommendation: "adopt" }] })
    expect([paid, finished.run_summary.valid_runs]).toEqual([18, 18])
  }).pipe(inFakeWorld({ ...world, agent: (given) => (paid++, world.agent(given)) }), Effect.runPromise)
})

it.skipIf(!hasSandbox)("continues after SIGKILL, and repeats no finished run", async () => {
  const box = sandbox()
  await designOnDisk(box, [decision("one"), decision("two")], "sleep 0.3; say verify")
  const args = ["emulator", "run", "atlas", "--parallel", "1"]
  const rows = () => jsonLines(logIn(box)).filter(({ v }) => v)
  const { child, ended } = box.launch(args)
  while (rows().length < 2) await sleep(20)
  child.kill("SIGKILL")
  await ended
  const kept = rows()
  expect(kept.length).toBeLessThan(6)

  expect((await box.json(...args)).run_summary).toMatchObject({ valid_runs: 6, passed_runs: 6 })
  expect(rows().slice(0, kept.length)).toEqual(kept)
  expect(rows().map(({ seq }) => seq)).toEqual([0, 1, 2, 3, 4, 5])
})
