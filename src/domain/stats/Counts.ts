/** Valid rollouts of one task in one arm. */
export interface Counts {
  readonly passes: number
  readonly runs: number
}

/** One task in two arms. */
export interface TaskCounts {
  readonly base: Counts
  readonly candidate: Counts
}

export const noRuns: Counts = { passes: 0, runs: 0 }

export const withRun = ({ passes, runs }: Counts, pass: boolean): Counts => ({
  passes: passes + Number(pass),
  runs: runs + 1,
})

export const countsOf = (outcomes: ReadonlyArray<boolean>): Counts => outcomes.reduce(withRun, noRuns)

export const pooled = (all: ReadonlyArray<Counts>): Counts =>
  all.reduce((a, b) => ({ passes: a.passes + b.passes, runs: a.runs + b.runs }), noRuns)

export const failures = ({ passes, runs }: Counts): number => runs - passes

/** Needs at least one run. */
export const rate = ({ passes, runs }: Counts): number => passes / runs

export const ranInBoth = ({ base, candidate }: TaskCounts): boolean => base.runs > 0 && candidate.runs > 0
