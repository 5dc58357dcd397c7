import * as Either from "effect/Either"
import { findText } from "../files/Bundle.js"
import { expectationsOf } from "./Expectations.js"
import { failed, type Grade, gradeReport, passed } from "./gradeReport.js"
import type { Task } from "./Task.js"

export interface CheckRun {
  /** Null when a signal ended the check. */
  readonly exitCode: number | null
  /** What the check wrote to `$CORTEX_REPORT`. */
  readonly report: string | null
}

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
  return gradeReport(found.right, report)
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
