import { latestAttempts } from "./Log.js"
import type { Policy, Request } from "./Policy.js"
import type { Result, Row, Slot } from "./Row.js"

/**
 * Keeps rollouts in launch order for a policy while they end in any order. A resumed experiment walks its
 * earlier rows the same way: valid ones are taken as they are, and only the gaps and invalid ones run again.
 */
export class Schedule<State, R extends Result, Verdict> {
  state: State
  verdict: Verdict | undefined
  private observed = 0
  private readonly pending: Array<Request> = []
  private readonly ended = new Map<number, Row<R>>()
  private readonly earlier: Map<number, Row<R>>
  private readonly runsTaken = new Map<string, Set<number>>()

  constructor(
    private readonly policy: Policy<State, Row<R>, Verdict>,
    rows: ReadonlyArray<Row<R>>,
  ) {
    this.state = policy.initial
    this.verdict = policy.verdict(this.state)
    this.earlier = latestAttempts(rows)
    for (const row of this.earlier.values()) this.runsOf({ task: row.t, arm: row.v }).add(row.r)
    this.advance()
  }

  get launched(): number {
    return this.observed + this.pending.length
  }

  /** What to run next, if anything, without committing to it. */
  peek(): Request | undefined {
    if (this.verdict !== undefined) return undefined
    const invalid = this.earlier.get(this.launched)
    return invalid ? { task: invalid.t, arm: invalid.v } : this.policy.next(this.state, this.pending)
  }

  /** Gives the request its place, and says how many attempts at it the log already holds. */
  launch(request: Request): { readonly slot: Slot; readonly attempts: number } {
    const seq = this.launched
    const invalid = this.earlier.get(seq)
    const taken = this.runsOf(request)
    let run = invalid?.r ?? 1
    while (invalid === undefined && taken.has(run)) run++
    taken.add(run)
    this.pending.push(request)
    this.advance()
    return { slot: { seq, task: request.task, arm: request.arm, run }, attempts: invalid?.attempt ?? 0 }
  }

  settle(seq: number, row: Row<R>): void {
    this.ended.set(seq, row)
    this.advance()
  }

  private runsOf({ task, arm }: Request): Set<number> {
    const cell = JSON.stringify([task, arm])
    return this.runsTaken.get(cell) ?? this.runsTaken.set(cell, new Set()).get(cell)!
  }

  private advance(): void {
    while (this.verdict === undefined) {
      const next = this.ended.get(this.observed)
      const paid = this.earlier.get(this.launched)
      if (next !== undefined) {
        this.ended.delete(this.observed++)
        this.pending.shift()
        this.state = this.policy.observe(this.state, next)
        this.verdict = this.policy.verdict(this.state)
      } else if (paid?.valid === 1) {
        this.ended.set(this.launched, paid)
        this.pending.push({ task: paid.t, arm: paid.v })
      } else return
    }
  }
}
