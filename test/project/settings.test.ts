import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { decodeYaml } from "../../src/domain/files/yaml.js"
import { Settings } from "../../src/domain/settings/Settings.js"

const problems = (text) => Either.getOrThrow(Either.flip(decodeYaml(Settings, "config.yaml", text))).problems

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
'measurement.parallel.rollouts: expected "auto" or a whole number from 1 to 64'])
})
