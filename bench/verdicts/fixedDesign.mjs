// The fixed design that `cortex sweep` runs, at its default gates: screen twice, confirm three times, recheck drops.

/** Runs whole sweeps on a pool of workers, one sweep after another, and keeps the bill. */
export const sweeper = (agent, workers = 1) => {
  const bill = { rollouts: 0, time: 0 }
  const sweep = (ids, repeats, arm = "cand") => {
    const freeAt = Array.from({ length: workers }, () => bill.time)
    const run = (request) => {
      const worker = freeAt.indexOf(Math.min(...freeAt))
      const result = agent(request, freeAt[worker])
      freeAt[worker] += result.secs ?? 1
      bill.rollouts++
      return result
    }
    const scores = ids.flatMap((task) => {
      const pairs = Array.from({ length: repeats }, () => [run({ task, arm: "base" }), run({ task, arm })])
      const [before, after] = [0, 1].map((side) => pairs.filter((pair) => pair[side].pass).length)
      return pairs.some(([, changed]) => changed.exposed !== false) ? [{ task, before, change: after - before }] : []
    })
    bill.time = Math.max(...freeAt)
    return scores
  }
  return { sweep, bill }
}

const GATES = [({ change }) => change <= -2, ({ before, change }) => before === 3 && change < 0]
const failedGates = (score) => GATES.filter((fails) => fails(score))
const net = (scores) => scores.reduce((total, { change }) => total + change, 0)

export const keepsByFixedDesign = (tasks, sweep) => {
  const idsOf = (some) => some.map(({ id }) => id)
  if (sweep(idsOf(tasks.filter(({ theme }) => theme)), 2).every(({ change }) => change <= 0)) return false
  const confirmed = sweep(idsOf(tasks), 3)
  if (net(confirmed) < 2) return false
  const suspects = new Map(
    confirmed.map((score) => [score.task, failedGates(score)]).filter(([, gates]) => gates.length),
  )
  return sweep([...suspects.keys()], 3).every((score) => !suspects.get(score.task).some((fails) => fails(score)))
}

/** One sweep of an item's own tasks, with and without it. */
export const acceptsByFixedDesign = (ids, arm, sweep) => {
  const scores = sweep(ids, 3, arm)
  return net(scores) > -2 && scores.every((score) => failedGates(score).length === 0)
}
