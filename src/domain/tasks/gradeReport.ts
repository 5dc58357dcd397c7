import { count } from "../wording.js"
import type { Expectations } from "./Expectations.js"
import { parseReport } from "./testReport.js"

export interface Grade {
  readonly pass: boolean
  /** One line; empty on a pass. */
  readonly reason: string
}

export const passed: Grade = { pass: true, reason: "" }
export const failed = (reason: string): Grade => ({ pass: false, reason })

/** Passes only when the report shows each expected test passing. */
export const gradeReport = (
  { runner, files, fail_to_pass, pass_to_pass }: Expectations,
  report: string | null,
): Grade => {
  const results = parseReport(runner, report, files)
  const expected = [...fail_to_pass, ...pass_to_pass]
  if (expected.length === 0) return failed("tests.json expects no test")
  if (results.size === 0) return failed("the runner reported no tests")
  // Editors and file systems differ in how they compose accents. One expected test never stands in for another.
  const names = new Set(expected)
  const statusOf = (id: string) =>
    [id, ...[id.normalize("NFC"), id.normalize("NFD")].filter((other) => !names.has(other))]
      .map((name) => results.get(name))
      .find((status) => status !== undefined)
  const unmet = expected.filter((id) => statusOf(id) !== "pass")
  const [first] = unmet
  if (first === undefined) return passed
  const fate = statusOf(first) === "fail" ? "failed" : "did not run"
  return failed(`${unmet.length} of ${count(expected.length, "expected test")} did not pass; "${first}" ${fate}`)
}
