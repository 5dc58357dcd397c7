import { lot, shuffled } from "../stats/lot.js"

/** A rollout that a policy asks for. */
export interface Request {
  readonly task: string
  readonly arm: string
}

/** Decides, from the rows so far, which rollouts to run and when to stop. */
export interface Policy<State, Row, Verdict> {
  readonly initial: State
  /** Takes settled rows in launch order, so that how fast a rollout ends cannot sway the verdict. */
  readonly observe: (state: State, row: Row) => State
  /** Depends on the observed rows alone, so the log replays to the same verdict. */
  readonly verdict: (state: State) => Verdict | undefined
  /** Nothing means wait for `pending` (launched, not yet observed), or, without any, that no rollout would help. */
  readonly next: (state: State, pending: ReadonlyArray<Request>) => Request | undefined
}

/** Runs a plan made in advance, in order. Its state counts the settled rollouts. */
export const fixedPlan = (plan: ReadonlyArray<Request>): Policy<number, unknown, "complete"> => ({
  initial: 0,
  observe: (settled) => settled + 1,
  verdict: (settled) => (settled >= plan.length ? "complete" : undefined),
  next: (settled, pending) => plan[settled + pending.length],
})

/** Task by task, run by run, arm by arm, so that drift reaches every arm alike. A seed draws each run's order of arms. */
export const interleave = (
  tasks: ReadonlyArray<string>,
  arms: ReadonlyArray<string>,
  repeats: number,
  seed?: number,
): ReadonlyArray<Request> =>
  tasks
    .flatMap((task) => Array.from({ length: repeats }, () => arms.map((arm) => ({ task, arm }))))
    .flatMap((run, index) => (seed === undefined ? run : shuffled(run, Math.floor(lot(seed, index) * 2 ** 31))))
