import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { stream } from "../../bench/verdicts/worlds.mjs"
import { evidenceAbove, evidenceBelow, intervalOf, noBets, withScore } from "../../src/domain/stats/Bets.js"
import { calibrate } from "../../src/domain/stats/calibration.js"
import { countsOf } from "../../src/domain/stats/Counts.js"
import { evidenceBeyondChance, passRateDifference } from "../../src/domain/stats/difference.js"
import { lot, shuffled } from "../../src/domain/stats/lot.js"

const task = (basePasses, baseRuns, passes, runs) => ({
  base: { passes: basePasses, runs: baseRuns },
  candidate: { passes, runs },
})
const counts = FastCheck.array(FastCheck.boolean(), { maxLength: 8 }).map(countsOf)
const suites = FastCheck.array(FastCheck.record({ base: counts, candidate: counts }), { maxLength: 6 })

describe("lots", () => {
  it("are fair, and independent of the one before, for small consecutive seeds", () => {
    const cells = Array.from({ length: 16 }, () => 0)
    for (let seed = 0; seed < 16_000; seed++) {
      cells[[0, 1, 2, 3].reduce((cell, index) => 2 * cell + Number(lot(seed, index) < 0.5), 0)]++
    }
    const chiSquared = cells.reduce((total, seen) => total + (seen - 1000) ** 2 / 1000, 0)
    expect(chiSquared).toBeLessThan(37.7)
  })

  it("shuffle without losing an item", () => {
    const items = [1, 2, 3, 4, 5, 6, 7, 8]
    expect(shuffled(items, 1)).not.toEqual(items)
    expect(shuffled(items, 1).toSorted((a, b) => a - b)).toEqual(items)
  })
})

describe("a fixed-size comparison", () => {
  it("gives Fisher's exact p-value for one task", () => {
    expect(evidenceBeyondChance([task(0, 3, 3, 3)])).toEqual({ pBetter: 0.05, pWorse: 1, beyondChance: "better" })
    expect(evidenceBeyondChance([task(3, 4, 1, 4)]).pWorse).toBeCloseTo(17 / 70)
  })

  it("gives the sign test for single runs, in which ties say nothing", () => {
    const wins = Array.from({ length: 5 }, () => task(0, 1, 1, 1))
    expect(evidenceBeyondChance([...wins, task(1, 1, 1, 1), task(0, 1, 0, 1)]).pBetter).toBeCloseTo(1 / 32)
  })

  it("says nothing without a task that ran in both arms", () => {
    expect(passRateDifference([task(1, 2, 0, 0)])).toBeNull()
    expect(evidenceBeyondChance([])).toEqual({ pBetter: 1, pWorse: 1, beyondChance: null })
  })

  it("mirrors when the arms swap", () => {
    FastCheck.assert(
      FastCheck.property(suites, (tasks) => {
        const swapped = tasks.map(({ base, candidate }) => ({ base: candidate, candidate: base }))
        expect(evidenceBeyondChance(swapped).pWorse).toBeCloseTo(evidenceBeyondChance(tasks).pBetter)
        expect(passRateDifference(swapped)?.high ?? 0).toBeCloseTo(-(passRateDifference(tasks)?.low ?? 0))
      }),
    )
  })

  it.each([
    [1, 3, 0.5, 0.5],
    [1, 10, 0.3, 0.8],
    [5, 3, 0.2, 0.9],
    [20, 1, 0.5, 0.6],
    [10, 2, 0.95, 0.9],
  ])("covers the truth with %i tasks of %i runs at %f and %f", (tasks, runs, before, after) => {
    const random = stream(tasks)
    const draw = (rate) => countsOf(Array.from({ length: runs }, () => random() < rate))
    const covered = Array.from({ length: 2000 }, () =>
      passRateDifference(Array.from({ length: tasks }, () => ({ base: draw(before), candidate: draw(after) }))),
    ).filter(({ low, high }) => low <= after - before && after - before <= high)
    expect(covered.length / 2000).toBeGreaterThan(0.93)
  })
})

describe("bets", () => {
  it("are fair: their mean over every sequence of outcomes is at most 1, even as the pass rate moves", () => {
    const chances = [0.9, 0.1, 0.6, 0.3, 0.8, 0.5, 0.2, 0.7]
    const mean = chances.reduce((total, chance) => total + 2 * chance - 1, 0) / chances.length
    const expected = (evidence, bets, [chance, ...rest]) =>
      chance === undefined
        ? evidence(bets, mean)
        : chance * expected(evidence, withScore(bets, 1), rest) +
          (1 - chance) * expected(evidence, withScore(bets, -1), rest)
    for (const evidence of [evidenceAbove, evidenceBelow]) {
      expect(expected(evidence, noBets, chances)).toBeLessThanOrEqual(1)
      expect(expected(evidence, noBets, chances)).toBeGreaterThan(0.3)
    }
  })

  it("give an interval that holds at every look and narrows", () => {
    const random = stream(1)
    const runs = Array.from({ length: 150 }, () => {
      let [bets, held] = [noBets, true]
      for (let look = 0; look < 100; look++) {
        bets = withScore(bets, random() < 0.7 ? 1 : -1)
        held &&= Math.max(evidenceAbove(bets, 0.4), evidenceBelow(bets, 0.4)) < 20
      }
      return { held, ...intervalOf(bets, 0.9) }
    })
    expect(runs.filter(({ held }) => held).length).toBeGreaterThan(135)
    for (const { held, low, high } of runs) {
      expect(high - low).toBeLessThan(0.65)
      if (held) expect(low < 0.4 && 0.4 < high).toBe(true)
    }
  })
})

describe("calibration", () => {
  const rows = [
    { id: "solid", ...task(3, 3, 3, 3) },
    { id: "coin", ...task(1, 3, 2, 3) },
    { id: "hard", ...task(0, 3, 0, 3) },
    { id: "lost", ...task(0, 0, 1, 1) },
  ]

  it("sorts the tasks and measures the noise", () => {
    const report = calibrate(rows, 60)
    expect(report.tasks.map(({ kind }) => kind)).toEqual(["saturated", "flaky", "failing", "unmeasured"])
    expect(report.passRate).toBeCloseTo(0.5)
    expect(report.disagreement).toBeCloseTo(0.6 / 3)
    expect(report.armsDiffer).toBe(false)
  })

  it("detects less with a larger budget, and nothing with a tiny one", () => {
    const [tiny, usual, large] = [4, 60, 600].map((budget) => calibrate(rows, budget).detectable)
    expect(tiny).toEqual({ budget: 4, onFailingTasks: null, onSuite: null })
    expect(large.onFailingTasks).toBeLessThan(usual.onFailingTasks / 2)
    expect(large.onSuite).toBeLessThan(usual.onSuite / 2)
  })

  it("finds no room in a saturated suite, and notices arms that differ", () => {
    expect(calibrate(rows.slice(0, 1), 60).detectable.onFailingTasks).toBeNull()
    expect(calibrate([{ id: "a", ...task(0, 6, 6, 6) }], 60).armsDiffer).toBe(true)
    expect(calibrate([], 60).noise).toBeNull()
  })
})
