import { decimal, exceeds, type Fraction, minus, ratio, sum, times, toNumber, zero } from "./Fraction.js"
import type { TaskTally, Thresholds } from "./Header.js"
import { rounded } from "./Results.js"

export interface Gate {
  readonly number: 1 | 2 | 3 | 4 | 5
  readonly text: string
}

const shown = (value: Fraction) => rounded(toNumber(value), 2)

/** The arithmetic of a fixed design over its measured tasks. Only exposed tasks reach a gate. */
export const measure = (tallies: ReadonlyMap<string, TaskTally>, k: number, thresholds: Thresholds) => {
  const tasks = [...tallies].map(([task, { base, cand, exposed }]) => {
    const rates = { base: ratio(base.passes, base.runs), cand: ratio(cand.passes, cand.runs) }
    return {
      task,
      exposed,
      ...rates,
      delta: minus(rates.cand, rates.base),
      solved: base.passes === base.runs,
      stillSolved: cand.passes === cand.runs,
      everPassed: base.passes + cand.passes > 0,
    }
  })
  const exposed = tasks.filter((task) => task.exposed)
  const idsWhere = (test: (task: (typeof tasks)[number]) => boolean) => exposed.filter(test).map(({ task }) => task)
  const drops = exposed.map(({ delta }) => times(delta, -1)).filter((drop) => exceeds(drop, zero))
  const gain = sum(exposed.map(({ delta }) => delta).filter((delta) => exceeds(delta, zero)))
  const net = minus(gain, sum(drops))
  const netRuns = times(net, k)
  const worstDrop = drops.reduce((worst, drop) => (exceeds(drop, worst) ? drop : worst), zero)
  const collapsed = idsWhere(({ delta }) => exceeds(times(delta, -1), decimal(thresholds.regression_tolerance)))
  const protectedBroken = idsWhere(({ solved, stillSolved }) => solved && !stillSolved)
  const floor = decimal(thresholds.min_net_runs)

  const failing = (...gates: ReadonlyArray<readonly [Gate["number"], boolean, string]>): ReadonlyArray<Gate> =>
    gates.flatMap(([number, failed, text]) => (failed ? [{ number, text: `gate${number} ${text}` }] : []))
  const regressions = failing(
    [
      2,
      collapsed.length > 0,
      `worst drop ${shown(worstDrop)} is over ${thresholds.regression_tolerance} (tasks ${collapsed.join(", ")})`,
    ],
    [3, protectedBroken.length > 0, `broke the protected set (tasks ${protectedBroken.join(", ")})`],
  )

  return {
    collapsed,
    uninformative: exposed.length > 0 && !exposed.some(({ everPassed, solved }) => everPassed && !solved),
    additionGates: [
      ...failing([1, !exceeds(gain, zero), "gain is 0: it helps nothing"]),
      ...regressions,
      ...failing([4, exceeds(floor, netRuns), `net is ${shown(netRuns)} runs, under ${thresholds.min_net_runs}`]),
    ],
    removalGates: [
      ...failing([1, !exceeds(netRuns, times(floor, -1)), `net is ${shown(netRuns)} runs: a measurable loss`]),
      ...regressions,
    ],
    figures: {
      per_task: tasks.map(({ base, cand, delta, exposed, task }) => ({
        task,
        base: toNumber(base),
        cand: toNumber(cand),
        delta: toNumber(delta),
        exposed,
      })),
      unexposed: tasks.filter((task) => !task.exposed).map(({ task }) => task),
      never_passed: idsWhere(({ everPassed }) => !everPassed),
      gain: toNumber(gain),
      regression: toNumber(sum(drops)),
      net: toNumber(net),
      net_runs: rounded(toNumber(netRuns), 6),
      worst_drop: toNumber(worstDrop),
      protected_broken: protectedBroken,
      base_total: toNumber(sum(tasks.map(({ base }) => base))),
      cand_total: toNumber(sum(tasks.map(({ cand }) => cand))),
    },
  }
}
