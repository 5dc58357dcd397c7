import * as Either from "effect/Either"
import { findText } from "../files/Bundle.js"
import { count } from "../wording.js"
import { expectationsOf } from "./Expectations.js"
import type { Task } from "./Task.js"
import { parseReport } from "./testReport.js"

export interface Grade {
  readonly pass: boolean
  /** One line; empty on a pass. */
  readonly reason: string
}

export interface CheckRun {
  /** Null when a signal ended the check. */
  readonly exitCode: number | null
  /** What the check wrote to `$CORTEX_REPORT`. */
  readonly report: string | null
}

const passed: Grade = { pass: true, reason: "" }
const failed = (reason: string): Grade => ({ pass: false, reason })

/**
 * A plain task passes on exit status 0. One with a tests.json passes when the report shows each expected test
 * passing. Its exit status says nothing: code under test can exit 0, and unrelated tests may always have failed.
 */
export const gradeCheck = (task: Pick<Task, "id" | "files">, { exitCode, report }: CheckRun): Grade => {
  const found = expectationsOf(task)
  if (Either.isLeft(found)) return failed(found.left.message)
  if (found.right === undefined) {
    if (exitCode === 0) return passed
    return failed(exitCode === null ? "a signal ended the check" : `the check exited with status ${exitCode}`)
  }
  const { runner, files, fail_to_pass, pass_to_pass } = found.right
  const results = parseReport(runner, report, files)
  const expected = [...fail_to_pass, ...pass_to_pass]
  if (expected.length === 0) return failed("tests.json expects no test")
  if (results.size === 0) return failed("the runner reported no tests")
  const unmet = expected.filter((id) => results.get(id) !== "pass")
  const [first] = unmet
  if (first === undefined) return passed
  const fate = results.get(first) === "fail" ? "failed" : "did not run"
  return failed(`${unmet.length} of ${count(expected.length, "expected test")} did not pass; "${first}" ${fate}`)
}

/** The leading words of the usual test commands, without the arguments that could name a hidden test. */
const testCommand = new RegExp(
  String.raw`(?<![\w./-])(?:${[
    String.raw`(?:npm|pnpm|yarn|bun)(?: run)? test[\w:-]*`,
    String.raw`(?:(?:npx|pnpm(?: exec)?|yarn) |(?:\./)?node_modules/\.bin/)?(?:vitest|jest|mocha|ava)`,
    String.raw`node --test`,
    String.raw`(?:(?:uv|poetry) run )?(?:python[\d.]* -m (?:pytest|unittest)|pytest)`,
    String.raw`(?:go|cargo|deno|dotnet|mix|swift|mvn|gradle|\./gradlew|\./mvnw) test`,
    String.raw`make (?:test|check)`,
    String.raw`(?:bundle exec )?(?:rspec|rake test)`,
  ].join("|")})(?![\w./-])`,
  "g",
)

/** Command prefixes with which an agent may run tests where no sandbox confines its shell. */
export const testCommandsOf = (task: Pick<Task, "id" | "files">): ReadonlyArray<string> => {
  const expectations = Either.getOrUndefined(expectationsOf(task))
  if (expectations !== undefined) return expectations.test_commands
  const script = (findText(task.files, "check.sh") ?? "").replace(/^\s*#.*$/gm, "")
  const commands = script.match(testCommand) ?? []
  const usesNode = commands.some((command) => /^(np[mx]|pnpm|yarn|node)|vitest|jest|mocha|ava/.test(command))
  return [...new Set([...commands, ...(usesNode ? ["npm test"] : [])])]
}
