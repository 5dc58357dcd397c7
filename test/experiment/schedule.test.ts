import * as FastCheck from "effect/FastCheck"
import { expect, it } from "vitest"
import { parseLog, replay, settledRows } from "../../src/domain/experiment/Log.js"
import { fixedPlan, interleave } from "../../src/domain/experiment/Policy.js"
import { Result } from "../../src/domain/experiment/Row.js"
import { Schedule } from "../../src/domain/experiment/Schedule.js"
import { affordsAnother, nothingSpent, spend } from "../../src/domain/experiment/Spending.js"
import { sizeWorkers } from "../../src/domain/experiment/workers.js"
import { ParallelSettings } from "../../src/domain/settings/measurement.js"

const rowOf = ({ arm, run, seq, task }, extra) => ({ v: arm, t: task, r: run, seq, valid: 1, pass: 1, ...extra })

it("runs exactly the plan and shows it to the policy in launch order, however rollouts end and sessions die", () => {
  const plan = interleave(["a", "b", "c"], ["x", "y", "z"], 2)
  const steps = fixedPlan(plan)
  const policy = {
    initial: [],
    observe: (seen, row) => [...seen, row.seq],
    verdict: (seen) => steps.verdict(seen.length),
    next: (seen, pending) => steps.next(seen.length, pending),
  }
  FastCheck.assert(
    FastCheck.property(
      FastCheck.infiniteStream(FastCheck.nat(99)),
      FastCheck.integer({ min: 1, max: 6 }),
      (dice, workers) => {
        const rows = []
        let schedule = new Schedule(policy, rows)
        let running = []
        for (let turn = 0; schedule.verdict === undefined; turn++) {
          while (running.length < workers && schedule.peek()) running.push(schedule.launch(schedule.peek()).slot)
          const roll = dice.next().value
          const [slot] = running.splice(roll % running.length, 1)
          if (turn < 40 && roll > 80) {
            rows.push(rowOf(slot, { valid: 0, retried: 1 }))
            ;[schedule, running] = [new Schedule(policy, rows), []]
          } else {
            rows.push(rowOf(slot))
            schedule.settle(slot.seq, rows.at(-1))
          }
        }
        expect(schedule.state).toEqual([...plan.keys()])
        expect(rows.filter(({ valid }) => valid)).toHaveLength(plan.length)
        expect(settledRows(rows).map(({ r, t, v }) => [t, v, r])).toEqual(
          plan.map(({ arm, task }, seq) => [task, arm, (Math.floor(seq / 3) % 2) + 1]),
        )
        expect(replay(policy, rows).state).toEqual(schedule.state)
      },
    ),
  )
})

it("reads every whole row of a log that was cut anywhere", () => {
  const lines = [{ event: "start" }, ...[0, 1, 2].map((seq) => rowOf({ arm: "x", task: "a", run: seq + 1, seq }))].map(
    (record) => JSON.stringify(record),
  )
  const text = lines.join("\n")
  for (let length = 0; length <= text.length; length++) {
    const cut = text.slice(0, length)
    expect(parseLog(cut, Result).rows).toHaveLength(lines.slice(1).filter((line) => cut.includes(line)).length)
  }
})

it("keeps a dollar budget with rollouts in flight, and does not take an unknown cost for zero", () => {
  const after = (...costs) =>
    costs.reduce((spent, cost_usd) => spend(spent, { valid: 1, cost_usd, wall_secs: 1 }), nothingSpent)
  expect([0, 1].map((running) => affordsAnother(after(), running, 1))).toEqual([true, false])
  expect(affordsAnother(after(), 0, 0)).toBe(false)
  expect([2, 3].map((running) => affordsAnother(after(0.25), running, 1))).toEqual([true, false])
  expect(affordsAnother(after(0.25, null, null, null), 0, 1)).toBe(false)
})

it("sizes the pool by its tightest limit", () => {
  const size = (setting, jobs) =>
    sizeWorkers("rollouts", setting, ParallelSettings.make(), { cpus: 12, availableMemoryMb: 19_456 }, jobs)
  expect(
    [size("auto", 54), size("auto", 4), size(20, 54)].map(({ limited_by, workers }) => [workers, limited_by]),
  ).toEqual([
    [9, "ram"],
    [4, "jobs"],
    [20, "setting"],
  ])
})
