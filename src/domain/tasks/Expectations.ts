import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type BundledFile, findText, textFile } from "../files/Bundle.js"
import { decodeStrictly } from "../files/decode.js"
import { parseJson } from "../files/json.js"
import type { InvalidFile } from "../Refusal.js"
import type { Task } from "./Task.js"

const EXPECTATIONS_FILE = "tests.json"

export const RunnerName = Schema.Literal(
  "vitest",
  "jest",
  "mocha",
  "ava",
  "node:test",
  "pytest",
  "unittest",
  "go test",
  "cargo test",
  "command",
)
export type RunnerName = typeof RunnerName.Type

const Names = Schema.Array(Schema.String)

/** tests.json: the tests that a task's report must show passing. */
export const Expectations = Schema.Struct({
  runner: RunnerName,
  /** How an agent may run the repository's own tests. */
  test_commands: Names,
  /** The test files that the check runs. */
  files: Names,
  fail_to_pass: Names,
  pass_to_pass: Names,
})
export type Expectations = typeof Expectations.Type

export const expectationsFile = (expectations: Expectations): BundledFile =>
  textFile(EXPECTATIONS_FILE, `${JSON.stringify(expectations, null, 2)}\n`)

/** Nothing for a task that is graded by exit status, whose folder may hold a tests.json for ends of its own. */
export const expectationsOf = (
  task: Pick<Task, "id" | "files">,
): Either.Either<Expectations | undefined, InvalidFile> => {
  const text = findText(task.files, EXPECTATIONS_FILE)
  if (text === undefined || !findText(task.files, "check.sh")?.includes("CORTEX_REPORT")) return Either.right(undefined)
  const file = `.evolve/tasks/${task.id}/${EXPECTATIONS_FILE}`
  return Either.flatMap(parseJson(file, text), (value) => decodeStrictly(Expectations, file, value))
}
