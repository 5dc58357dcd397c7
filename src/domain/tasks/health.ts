import { type Counts, countsOf } from "../stats/Counts.js"

export interface PassCount extends Counts {
  readonly invalid: number
}

export const countPasses = (rows: ReadonlyArray<{ readonly pass: number; readonly valid: number }>): PassCount => {
  const valid = rows.filter((row) => row.valid === 1)
  return {
    ...countsOf(valid.map((row) => row.pass === 1)),
    invalid: rows.length - valid.length,
  }
}

export const healthAdvice = {
  quarantined: "Repair it and move it back to .evolve/tasks, or remove it.",
  incomplete: "Write what is missing, then run `cortex preflight`.",
  unproven: "Run `cortex preflight`.",
  unreliable: "Most of its rollouts were invalid; `cortex score` gives the reasons.",
  "never passed": "Check that its prompt says all that its check demands.",
  "always passes": "It can show that a change does harm, but not that one helps.",
  ok: "",
} as const
export type Health = keyof typeof healthAdvice

/** Fewer rollouts than this say little about a task. */
const TELLING = 6

/** The health of a task that is whole and in the suite. */
export const healthOf = (proven: boolean, { passes, runs, invalid }: PassCount): Health => {
  if (!proven) return "unproven"
  if (invalid >= TELLING && invalid > runs) return "unreliable"
  if (runs < TELLING) return "ok"
  return passes === 0 ? "never passed" : passes === runs ? "always passes" : "ok"
}
