// Runs a policy as the engine does, on a simulated clock.

const blank = { valid: true, exposed: true, loaded: null, tokens: null, costUsd: null, secs: 1 }

/**
 * Workers take requests as they come free, and rows are observed in launch order.
 * `rollouts` counts those still in flight at the stop; `rows` holds the observed ones.
 */
export const simulate = (policy, agent, { workers = 1, budget = 60 } = {}) => {
  let state = policy.initial
  let time = 0
  const pending = []
  const rows = []
  const running = () => pending.filter(({ end }) => end > time)
  while (policy.verdict(state) === undefined) {
    if (pending[0]?.end <= time) {
      rows.push(pending.shift().row)
      state = policy.observe(state, rows.at(-1))
      continue
    }
    const hasRoom = running().length < workers && rows.length + pending.length < budget
    const launched = pending.map(({ request }) => request)
    const request = hasRoom ? policy.next(state, launched) : undefined
    if (request) {
      const row = { ...blank, ...request, ...agent(request, time) }
      pending.push({ request, row, end: time + row.secs })
    } else if (pending.length === 0) break
    else time = Math.min(...running().map(({ end }) => end))
  }
  return { state, verdict: policy.verdict(state), rows, rollouts: rows.length + pending.length, time }
}
