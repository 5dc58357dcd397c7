import type { TestResults } from "../tasks/testReport.js"

export interface Expected {
  readonly failToPass: ReadonlyArray<string>
  readonly passToPass: ReadonlyArray<string>
  /** Tests whose result differed between two runs on the same code. They are expected of no one. */
  readonly unsteady: ReadonlyArray<string>
}

/** Sorts the tests that pass after the fix by what they did before it, over repeated runs of each state. */
export const expectTests = (broken: ReadonlyArray<TestResults>, fixed: ReadonlyArray<TestResults>): Expected => {
  const passes = (runs: ReadonlyArray<TestResults>, id: string) => runs.filter((run) => run.get(id) === "pass").length
  const ids = [...new Set(fixed.flatMap((run) => [...run.keys()]))].filter((id) => passes(fixed, id) > 0).toSorted()
  const steady = (id: string) => passes(fixed, id) === fixed.length && passes(broken, id) % broken.length === 0
  return {
    failToPass: ids.filter((id) => steady(id) && passes(broken, id) === 0),
    passToPass: ids.filter((id) => steady(id) && passes(broken, id) > 0),
    unsteady: ids.filter((id) => !steady(id)),
  }
}
