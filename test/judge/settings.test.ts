import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Either from "effect/Either"
import * as FastCheck from "effect/FastCheck"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import { expect, test } from "vitest"
import * as questions from "../../src/domain/judge/questions.js"
import { jevVariables, resolveJev } from "../../src/domain/judge/resolveJev.js"
import { readResponse } from "../../src/domain/judge/wire.js"
import { JevSettings } from "../../src/domain/settings/jev.js"
import { packageRoot } from "../support/sandbox.js"

const { assert, constantFrom, jsonValue, property, record } = FastCheck

const resolve = ({ env = {}, home = {}, repo = {}, config = {} }) =>
  resolveJev(Schema.decodeUnknownSync(JevSettings)(config), config, [
    { name: "environment", personal: true, variables: env },
    { name: "home", personal: true, variables: home },
    { name: ".env", personal: false, variables: repo },
  ])

test("the strongest valid value wins, and says where it came from", () => {
  const { rows, warnings } = resolve({
    env: { JEV_MODEL: "first", JEV_TIMEOUT_S: "500" },
    home: { JEV_MODEL: "second", JEV_TIMEOUT_S: " 20 ", JEV_ENABLED: "True" },
    repo: { JEV_TIMEOUT_S: "30", JEV_MAX_RPS: "5", JEV_CONFIDENCE_FLOOR: "0,5" },
    config: { confidence_floor: 0.8, budget: { max_rps: 1 } },
  })
  expect(Object.fromEntries(rows.map(({ key, source, value }) => [key, [value, source]]))).toMatchObject({
    "jev.enabled": [true, "home"],
    "jev.model": ["first", "environment"],
    "jev.timeout_s": [20, "home"],
    "jev.budget.max_rps": [5, ".env"],
    "jev.confidence_floor": [0.8, "config.yaml"],
    "jev.retry.attempts": [3, "default"],
  })
  expect(warnings).toHaveLength(2)
})

test("the judge is off by default, and an empty key hides the others", () => {
  expect(resolve({ home: { JEV_API_KEY: "k" } }).access).toEqual(Either.left("jev disabled"))
  const home = { JEV_API_KEY: "k", JEV_ENABLED: "1" }
  expect(resolve({ env: { JEV_API_KEY: "" }, home }).access).toEqual(Either.left("no key"))
  expect(JSON.stringify(resolve({ home: { ...home, JEV_API_KEY: "hush" } }))).not.toContain("hush")
})

test("a key goes only to the default address, the user's own, or the one beside it", () => {
  const layer = (name) =>
    record(
      { JEV_API_KEY: constantFrom(name), JEV_BASE_URL: constantFrom(`http://127.0.0.1/${name}`) },
      { requiredKeys: [] },
    )
  const config = constantFrom({ enabled: true }, { enabled: true, base_url: "http://127.0.0.1/config" })
  assert(
    property(record({ env: layer("env"), home: layer("home"), repo: layer("repo"), config }), (layers) => {
      const { access } = resolve(layers)
      if (Either.isLeft(access)) return
      expect(access.right.url).not.toMatch(/config$/)
      if (access.right.url.endsWith("repo")) expect(Redacted.value(access.right.key)).toBe("repo")
    }),
    { numRuns: 500 },
  )
})

test("a reply counts only within what was offered", () => {
  const read = (asked, answers) =>
    Either.isRight(
      readResponse(asked, { status: 200, retryAfter: null, text: JSON.stringify({ model: "m", answers }) }),
    )
  const { doubtQuestions, harvestQuestions, tierQuestions } = questions
  const yes = { type: "noul", noul: 1 }
  expect(read(harvestQuestions, { fixed: yes, corrected: yes })).toBe(true)
  expect(read(harvestQuestions, { fixed: yes })).toBe(false)
  expect(read(harvestQuestions, { fixed: yes, corrected: { type: "noul", noul: 1.2 } })).toBe(false)
  expect(read(tierQuestions, { layer: { type: "choice", choice: "toString", confidence: 1 } })).toBe(false)
  expect(read(doubtQuestions, { doubt: { type: "score", score: 3.5, confidence: 1 } })).toBe(true)
  expect(read(doubtQuestions, { doubt: { type: "score", score: 4.5, confidence: 1 } })).toBe(false)
  assert(property(jsonValue(), (layer) => !read(tierQuestions, { layer })))
})

test("the manual quotes every question and variable", () => {
  const manual = readFileSync(join(packageRoot, "docs/jev.md"), "utf8")
  const asked = Object.values(questions).flatMap((set) => Object.values(typeof set === "function" ? set([]) : set))
  const texts = asked.flatMap(({ instructions, criteria = {} }) => [instructions, ...Object.values(criteria)])
  expect([...texts, ...Object.values(jevVariables)].filter((text) => !manual.includes(text))).toEqual([])
})
