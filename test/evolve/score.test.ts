import * as FastCheck from "effect/FastCheck"
import * as Schema from "effect/Schema"
import { describe, expect, it } from "vitest"
import { Header } from "../../src/domain/evolve/Header.js"
import { scoreRecheck } from "../../src/domain/evolve/scoreRecheck.js"
import { scoreSweep } from "../../src/domain/evolve/scoreSweep.js"
import { RolloutResult } from "../../src/domain/experiment/Job.js"
import { parseLog } from "../../src/domain/experiment/Log.js"

const defaults = { regression_tolerance: 0.34, min_net_runs: 2, max_invalid_rate: 0.1 }

/** A results file in the original's shape. `passes` holds [base, cand] for each task. */
const records = (passes, { k = 3, row = () => ({}), end = { event: "done" }, ...start } = {}) => [
  { event: "start", schema: 2, phase: "confirm", k, candidate: "new", ...start },
  ...passes.flatMap((pair, task) =>
    ["base", "cand"].flatMap((v, arm) =>
      Array.from({ length: k }, (_, run) => {
        const [t, loaded] = [`0${task + 1}`, arm === 1 ? ["new"] : ["old"]]
        return {
          v,
          t,
          r: run + 1,
          pass: Number(run < pair[arm]),
          valid: 1,
          skills: loaded,
          visible: loaded,
          ...row({ v, t, run }),
        }
      }),
    ),
  ),
  ...(end ? [end] : []),
]
const scoreText = (text, thresholds) => {
  const log = parseLog(text, RolloutResult)
  return scoreSweep(
    { ...log, file: "f", running: false, header: Schema.decodeSync(Header)(log.header) },
    { ...defaults, ...thresholds },
  )
}
const asText = (list, separator = "\n") => list.map((record) => JSON.stringify(record)).join(separator)
const score = (passes, options, thresholds) => scoreText(asText(records(passes, options)), thresholds)
const gates = ({ gates_failed, verdict }) => [verdict, ...gates_failed.map((gate) => gate.split(" ")[0])].join(" ")
const removal = { mode: "replace", candidate: "", replaced: ["old"] }
const unloaded = { row: () => ({ skills: [] }) }

describe("verdicts", () => {
  it.each([
    [
      [
        [1, 3],
        [3, 3],
      ],
      {},
      "KEEP",
    ],
    [[[1, 2]], {}, "KILL gate4"],
    [[[1, 1]], {}, "KILL gate1 gate4"],
    [
      [
        [0, 3],
        [3, 2],
      ],
      {},
      "RECHECK gate3",
    ],
    [
      [
        [0, 3],
        [0, 3],
        [2, 0],
      ],
      {},
      "RECHECK gate2",
    ],
    [[[0, 3]], unloaded, "KILL gate5"],
    [
      [
        [3, 3],
        [0, 0],
      ],
      {},
      "RERUN gate1 gate4",
    ],
    [
      [
        [3, 0],
        [0, 0],
      ],
      {},
      "KILL gate1 gate2 gate3 gate4",
    ],
    [
      [
        [0, 1],
        [3, 0],
      ],
      { phase: "screen" },
      "CONFIRM",
    ],
    [[[1, 1]], { phase: "screen" }, "KILL gate1"],
    [
      [
        [2, 1],
        [3, 3],
      ],
      removal,
      "ACCEPT",
    ],
    [
      [
        [2, 1],
        [2, 1],
      ],
      removal,
      "REJECT gate1",
    ],
    [[[3, 3]], { ...removal, ...unloaded }, "UNMEASURED"],
    [[[3, 3]], { ...removal, row: () => ({ skills: undefined, visible: undefined }) }, "UNMEASURED"],
    [[[3, 2]], { ...removal, phase: "screen" }, "KILL gate3"],
  ])("%j with %j is %s", (passes, options, expected) => expect(gates(score(passes, options))).toBe(expected))

  it("compares exactly, so a fall of one in five is within 0.2", () =>
    expect(
      gates(
        score(
          [
            [4, 3],
            [0, 5],
          ],
          { k: 5 },
          { regression_tolerance: 0.2 },
        ),
      ),
    ).toBe("KEEP"))

  it("leaves a task that never saw the candidate out of the gates, but not the totals", () =>
    expect(
      score(
        [
          [0, 3],
          [3, 0],
        ],
        { row: ({ t }) => (t === "02" ? { skills: [], visible: [] } : {}) },
      ),
    ).toMatchObject({
      verdict: "KEEP",
      unexposed: ["02"],
      base_total: 1,
      cand_total: 1,
      tokens_total: null,
    }))

  it.each([
    [{ end: null }, /did not finish/],
    [{ end: { event: "truncated" } }, /truncated/],
    [{ row: ({ run }) => (run === 0 ? { valid: 0, why: "agent_rc_1" } : {}) }, /rate 33%.*not measured/],
    [{ row: ({ run }) => (run === 0 ? { skills: null } : {}) }, /unknown/],
    [{ row: ({ v }) => ({ cli_version: v }) }, /version changed/],
    [{ planned: ["01", "09"] }, /no rollout: 09/],
    [{ jobs: 12 }, /only 6 of 12/],
    [{ workers: 2, parallel: { cpus: 2 }, row: () => ({ load: 7 }) }, /overloaded/],
  ])("%j cannot be scored", (options, reason) => {
    const blocked = score([[0, 3]], options)
    expect(gates(blocked)).toBe("RERUN")
    expect(blocked.blocked_because.join()).toMatch(reason)
  })
})

describe("a recheck", () => {
  const collapse = score([
    [2, 0],
    [0, 3],
    [0, 3],
  ])
  it("kills only on the gate that failed before", () => {
    expect(scoreRecheck(score([[3, 1]]), collapse, []).verdict).toBe("KILL")
    expect(scoreRecheck(score([[3, 2]]), collapse, []).verdict).toBe("KEEP")
  })
  it("needs its confirm, and cannot overturn one that asked for none", () => {
    expect(scoreRecheck(score([[2, 3]]), undefined, [])).toMatchObject({ verdict: "RERUN", scorable: false })
    expect(scoreRecheck(score([[0, 3]]), score([[1, 1]]), []).verdict).toBe("KILL")
  })
})

it("gives the same score whatever the order of the rows or the line ends, and keeps only a real, harmless gain", () => {
  const passes = FastCheck.array(FastCheck.tuple(FastCheck.nat(3), FastCheck.nat(3)), { minLength: 1, maxLength: 8 })
  FastCheck.assert(
    FastCheck.property(passes, (pairs) => {
      const [start, ...rest] = records(pairs)
      const plain = score(pairs)
      expect(scoreText(asText([start, ...rest.slice(0, -1).toReversed(), rest.at(-1)], "\r\n\r\n"))).toEqual(plain)
      const net = pairs.reduce((sum, [base, cand]) => sum + cand - base, 0)
      expect(plain.net_runs).toBe(net)
      expect(plain.verdict === "KEEP").toBe(
        net >= 2 && pairs.every(([base, cand]) => base - cand < (base === 3 ? 1 : 2)),
      )
    }),
  )
})
