import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { formatLesson, parseLessons } from "../../src/domain/cycle/lessons.js"

const lesson = { line: 1, date: "2026-09-17", tasks: ["07"], mistake: "skipped the test", correction: "run it" }

test.each([
  "2026-09-17 | task 07 | skipped the test | run it",
  "\ufeff- 2026/9/17|Task #7|skipped  the test|run it \r\n",
  "| 17.09.2026 | 07 | skipped the test | run it |",
  "1. Sep 17, 2026\t|\tTASK 07 | skipped the test | run it",
  "* **17th September 2026** | task: 07 | skipped the test | run it",
  "2026-09-17T10:15:00Z | task 07 | skipped the test | run it",
  "9/17/26 | task 07 | skipped the test | run it",
  "20260917 | task 07 | skipped the test | run it",
])("reads %j", (line) => expect(parseLessons(line)).toEqual({ lessons: [lesson], problems: [] }))

test("names each line that it cannot use, and keeps the rest", () => {
  const { lessons, problems } = parseLessons(
    [
      "# Lessons <!-- a",
      "comment -->",
      "just prose",
      "2026-02-30 | no task | a | b",
      "2026-09-17 | whichever | a | b",
      "01/02/2026 | No Task | a",
      "2026-09-17 | tasks 2, 04 | wrote <!-- in a page | ls | wc",
      "2026-09-18 | no task | drew --> in a page | b",
    ].join("\n"),
  )
  expect(problems.map((problem) => /line (\d)/.exec(problem)[1])).toEqual(["3", "4", "5", "6"])
  expect(problems[3]).toContain("2026-02-01 or 2026-01-02")
  expect(lessons).toMatchObject([
    { date: null, tasks: [] },
    { tasks: ["02", "04"], correction: "ls | wc" },
    { line: 8 },
  ])
})

test("any text that is written comes back as one lesson", () => {
  const text = fc.stringOf(fc.constantFrom(..."ab |\\\n#", "<!--", "-->"))
  const tidy = (words) => words.replace(/\s+/g, " ").trim()
  fc.assert(
    fc.property(text.filter(tidy), text, (mistake, correction) => {
      expect(parseLessons(formatLesson({ ...lesson, mistake, correction })).lessons).toEqual([
        { ...lesson, mistake: tidy(mistake), correction: tidy(correction) },
      ])
    }),
    { numRuns: 500 },
  )
})
