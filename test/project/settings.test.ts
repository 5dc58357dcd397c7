import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { parseSettings } from "../../src/domain/settings/parseSettings.js"

const problems = (text) => Either.getOrThrow(Either.flip(parseSettings("config.yaml", text))).problems

test("a faulty setting is named once, with every value that it takes and none of its neighbours", () => {
  expect(problems("environment: { isolation: docker, rollout_env: { TOKEN: private } }")).toEqual([
    'environment.isolation: Expected "auto" or "bubblewrap" or "portable", actual "docker"',
  ])
  expect(problems("measurement: { k: 4 }")).toEqual(["measurement.k: Expected keys with values, actual 4"])
  expect(problems("environment: { harness_files: CLAUDE.md }")).toEqual([
    'environment.harness_files: Expected a list, actual "CLAUDE.md"',
  ])
  expect(problems("measurement: { k: { confirm: 0 }, parallel: { rollouts: many } }")).toEqual([
    "measurement.k.confirm: Expected a number between 1 and 1000, actual 0",
    'measurement.parallel.rollouts: expected "auto" or a whole number from 1 to 64',
  ])
})

test("quoted numbers, yes and no, and other letter case mean what they say; text stays as typed", () => {
  const read = (text) => Either.getOrThrow(parseSettings("config.yaml", text))
  const typed = `
measurement: { k: { confirm: "5" }, parallel: { rollouts: AUTO, preflight: " 4 ", with_services: Yes } }
agent: { name: Command, command: [tool, "5"], reports: [Cost] }
baseline: { model: "4" }`
  const clean = `
measurement: { k: { confirm: 5 }, parallel: { rollouts: auto, preflight: 4, with_services: true } }
agent: { name: command, command: [tool, "5"], reports: [cost] }
baseline: { model: "4" }`
  expect(read(typed)).toEqual(read(clean))
  expect(problems('gates: { regression_tolerance: "0,34" }')).toEqual([
    'gates.regression_tolerance: Expected number, actual "0,34"',
  ])
})
