// The policy behind `cortex evaluate`, at its defaults, as one synchronous function. Needs `npm run build`.
import { additionPolicy } from "../dist/policies.js"

/** The default of `measurement.max_runs_per_cycle`. */
export const BUDGET = 60

// Each experiment draws its own lots. A counter keeps a benchmark repeatable.
let experiments = 0

/**
 * `tasks` are `{ id, theme, reachable }`, and `rollout(id, "base" | "cand")` returns `{ pass, exposed }`.
 * `history` maps a task to the `{ passes, runs }` of its earlier base rollouts. True means KEEP.
 */
export const procedure = (tasks, rollout, history) => {
  const policy = additionPolicy({ seed: ++experiments, candidates: [{ arm: "cand", tasks }], history })
  let state = policy.initial
  for (let spent = 0; spent < BUDGET && !policy.verdict(state); spent++) {
    const request = policy.next(state, [])
    if (!request) break
    const { pass, exposed = null } = rollout(request.task, request.arm)
    const unknown = { loaded: null, tokens: null, costUsd: null, secs: null }
    state = policy.observe(state, { ...request, valid: true, pass, exposed, ...unknown })
  }
  return policy.verdict(state)?.[0].verdict === "KEEP"
}
