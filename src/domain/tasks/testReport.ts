import * as Predicate from "effect/Predicate"
import { XMLParser } from "fast-xml-parser"
import { parseRecord } from "../files/jsonLines.js"
import type { RunnerName } from "./Expectations.js"

export type TestStatus = "pass" | "fail" | "skip"
export type TestResults = ReadonlyMap<string, TestStatus>
type Entry = readonly [id: string, status: TestStatus]
type Parser = (report: string, files: ReadonlyArray<string>) => ReadonlyArray<Entry>

const recordsIn = (value: unknown) => [value].flat().filter(Predicate.isRecord)
const jsonLines = (report: string) => recordsIn(report.split("\n").map(parseRecord))

const statuses = new Map<unknown, TestStatus>([
  ...["pass", "passed", "ok"].map((word) => [word, "pass"] as const),
  ...["fail", "failed"].map((word) => [word, "fail"] as const),
])
const statusOf = (word: unknown): TestStatus => statuses.get(word) ?? "skip"

/** What the reporters in assets/reporters write: a line `{"id", "status"}` for each test. */
const reporterLines: Parser = (report) =>
  jsonLines(report).flatMap(({ id, status }) => (typeof id === "string" ? [[id, statusOf(status)]] : []))

/** Jest and Vitest name files by absolute paths, which differ between workspaces. */
const jestJson: Parser = (report, files) => {
  const longestFirst = files.toSorted((left, right) => right.length - left.length)
  return recordsIn(parseRecord(report)?.testResults).flatMap(({ name, assertionResults }) => {
    const file = longestFirst.find((path) => String(name).endsWith(`/${path}`))
    if (file === undefined) return []
    return recordsIn(assertionResults).map(({ ancestorTitles, title, status }): Entry => {
      const titles = [ancestorTitles, title].flat().filter((part) => typeof part === "string" && part !== "")
      return [[file, ...titles].join(" > "), statusOf(status)]
    })
  })
}

const goJson: Parser = (report) =>
  jsonLines(report).flatMap(({ Action, Package, Test }) =>
    typeof Test === "string" && (Action === "pass" || Action === "fail" || Action === "skip")
      ? [[`${String(Package)} > ${Test}`, Action]]
      : [],
  )

/** libtest's `--logfile`. A documentation test is named by its line, which any edit above it changes. */
const libtestLog: Parser = (report) =>
  [...report.matchAll(/^(ok|failed|ignored)(?:: .*)? (\S+)$/gm)].flatMap(([, word, name = ""]) =>
    name.endsWith(")") ? [] : [[name, statusOf(word)]],
  )

const junitCases = (node: Record<string, unknown>): ReadonlyArray<Entry> => [
  ...recordsIn(node.testcase).map((test): Entry => {
    const status = "failure" in test || "error" in test ? "fail" : "skipped" in test ? "skip" : "pass"
    return [[test["@_classname"], test["@_name"]].filter(Boolean).join(" > "), status]
  }),
  ...recordsIn([node.testsuites, node.testsuite].flat()).flatMap(junitCases),
]

const junit: Parser = (report) => {
  try {
    return recordsIn(new XMLParser({ ignoreAttributes: false }).parse(report)).flatMap(junitCases)
  } catch {
    return []
  }
}

const tap: Parser = (report) =>
  [...report.matchAll(/^[ \t]*(not )?ok(?: \d+| -)+ (.*?)(?: # (.*))?$/gm)].map(
    ([, not, name = "", directive = ""]) => [name, /^(skip|todo)/i.test(directive) ? "skip" : not ? "fail" : "pass"],
  )

const anyFormat: Parser = (report, files) =>
  report.trimStart().startsWith("<")
    ? junit(report, files)
    : [jestJson, goJson, reporterLines, tap].flatMap((parse) => parse(report, files))

const parsers: Record<RunnerName, Parser> = {
  vitest: jestJson,
  jest: jestJson,
  mocha: reporterLines,
  ava: tap,
  "node:test": reporterLines,
  pytest: reporterLines,
  unittest: reporterLines,
  "go test": goJson,
  "cargo test": libtestLog,
  command: anyFormat,
}

/** Each test's status. Tests that share a name count as one, which fails if any of them does. */
export const parseReport = (runner: RunnerName, report: string | null, files: ReadonlyArray<string>): TestResults => {
  const results = new Map<string, TestStatus>()
  for (const [id, status] of parsers[runner](report ?? "", files))
    if (results.get(id) !== "fail" && (status !== "skip" || !results.has(id))) results.set(id, status)
  return results
}
