// A program of its own, which exported Harbor tasks carry: `node grader.mjs tests.json report` exits 0 on a pass.
import { existsSync, readFileSync } from "node:fs"
import type { Expectations } from "../../domain/tasks/Expectations.js"
import { gradeReport } from "../../domain/tasks/gradeReport.js"

const [expectations = "", report = ""] = process.argv.slice(2)
const { pass, reason } = gradeReport(
  JSON.parse(readFileSync(expectations, "utf8")) as Expectations,
  existsSync(report) ? readFileSync(report, "utf8") : null,
)
console.log(pass ? "every expected test passed" : reason)
process.exitCode = pass ? 0 : 1
