import * as Either from "effect/Either"
import * as FastCheck from "effect/FastCheck"
import * as JSONSchema from "effect/JSONSchema"
import * as Option from "effect/Option"
import Ajv from "ajv"
import { describe, expect, test } from "vitest"
import { stringify } from "yaml"
import { formatDuration, parseDuration } from "../../src/domain/trajectory/duration.js"
import { compileGlobs, isGlob } from "../../src/domain/trajectory/glob.js"
import { digestOf } from "../../src/domain/trajectory/hashedJson.js"
import { parseLauncherConfig } from "../../src/domain/trajectory/LauncherConfig.js"
import { newRunId } from "../../src/domain/trajectory/layout.js"
import { armsOf, Manifest } from "../../src/domain/trajectory/Manifest.js"
import { parseManifest } from "../../src/domain/trajectory/parseManifest.js"
import { manifestJson, requestLine } from "../../src/domain/trajectory/request.js"
import { command, manifestWith, parsed } from "./samples.js"

const problemOf = (result) => (Either.isLeft(result) ? result.left.message : "accepted")
const spec = (path) => ({ id: "flow", path, claim_ids: ["works"], timeout: "1s" })

describe("an invalid manifest names the field and the rule", () => {
  test.each([
    [{ schema_version: 3 }, "schema_version: must be 1 or 2"],
    [{ id: "Sample" }, "id: must start with a lowercase letter"],
    [{ launcher: "/bin/sh" }, "launcher: unknown key"],
    [{ oracle: { env: { A: "b" } } }, "oracle.env: unknown key"],
    [{ repository: { fixture: "../x" } }, "repository.fixture: must be a relative path"],
    [{ repository: { fixture: "x/" } }, "repository.fixture: must be a relative path"],
    [{ repository: { digest: "abc" } }, "repository.digest: must be sha256:"],
    [{ goal: " " }, "goal: must not be blank"],
    [{ goal: undefined }, "goal: is missing"],
    [{ goal: "é".repeat(8193) }, "goal: must be at most 16384 bytes"],
    [{ acceptance: [] }, "acceptance: must have 1 to 64 entries"],
    [{ acceptance: [{ id: "works", statement: "x " }] }, "acceptance.0.statement: must not start or end"],
    [{ acceptance: ["a", "b"].map((statement) => ({ id: "works", statement })) }, "acceptance: names works twice"],
    [{ acceptance: ["works", "other"].map((id) => ({ id, statement: "x" })) }, "acceptance.1: no oracle claims other"],
    [{ surfaces: [] }, "surfaces: must not be empty"],
    [{ surfaces: ["code", "code"] }, "surfaces: names code twice"],
    [{ surfaces: ["web"] }, "surfaces.0: must be one of code, browser"],
    [{ allowed_changes: ["src/[a"] }, "allowed_changes.0: has an unclosed ["],
    [{ allowed_changes: ["/src"] }, "allowed_changes.0: must be a relative path"],
    [{ allowed_changes: ["*"] }, "oracle.protected_paths.0: check.sh must not match allowed_changes"],
    [{ model: { build: "" } }, "model.build: must not be blank"],
    [{ model: { temperature: 2.5 } }, "model.temperature: must be from 0 to 2"],
    [{ model: { temperature: NaN } }, "model.temperature: must be from 0 to 2"],
    [{ model: { seed: undefined } }, "model: needs exactly one of seed and"],
    [{ model: { seed_unsupported_reason: "none" } }, "model: needs exactly one of seed and"],
    [{ model: { seed: 2n ** 63n } }, "model.seed: must be a whole number that fits in 64 bits"],
    [{ model: { context_budget_tokens: 1.5 } }, "model.context_budget_tokens: must be a whole number from 1"],
    [{ arms: ["raw_tools"] }, "arms: must have 2 to"],
    [{ arms: ["cortex", "raw_tools"] }, "arms.0: must be raw_tools"],
    [{ arms: ["raw_tools", "mine"] }, "arms.1: must be one of cortex, cortex_bob"],
    [{ arms: ["raw_tools", "cortex", "cortex"] }, "arms: names cortex twice"],
    [{ schema_version: 2, arms: ["a", "../b"] }, "arms.1: must start with a lowercase letter"],
    [{ schema_version: 2, arms: ["a", { name: "b", tool: [] }] }, "arms.1.tool: unknown key"],
    [{ budget: { max_tool_calls: 0 } }, "budget.max_tool_calls: must be a whole number from 1 to 10000"],
    [{ budget: { max_wall_time: 90 } }, "budget.max_wall_time: must be a duration with units"],
    [{ budget: { max_wall_time: "25h" } }, "budget.max_wall_time: must be above 0 and at most 24h"],
    [{ budget: { max_wall_time: "-1s" } }, "budget.max_wall_time: must be above 0"],
    [{ budget: { max_oracle_wall_time: "5m" } }, "budget.max_oracle_wall_time: must be at most budget.max_wall_time"],
    [{ budget: { max_trace_bytes: 2 ** 26 + 1 } }, "budget.max_trace_bytes: must be a whole number"],
    [{ budget: { max_estimated_cost_micros: -1 } }, "budget.max_estimated_cost_micros: must be a whole number"],
    [{ oracle: { commands: [] } }, "oracle: needs at least one"],
    [{ oracle: { glyphrun_specs: [{ ...spec("a"), id: "check" }] } }, "oracle: names check twice"],
    [{ oracle: { glyphrun_specs: [spec("../a")] } }, "oracle.glyphrun_specs.0.path: must be a relative path"],
    [{ oracle: { commands: [command("c", ["x"], "3m")] } }, "oracle.commands.0.timeout: must be at most"],
    [
      { oracle: { commands: [{ ...command("c", ["x"]), claim_ids: ["no"] }] } },
      "claim_ids: no is not an acceptance id",
    ],
    [{ oracle: { commands: [command("c", [])] } }, "oracle.commands.0.argv: must have 1 to 64 entries"],
    [{ oracle: { commands: [command("c", [" "])] } }, "oracle.commands.0.argv: must start with a program"],
    [{ oracle: { commands: [command("c", ["x", "a\0"])] } }, "oracle.commands.0.argv.1: must not hold a NUL"],
    [{ oracle: { commands: [command("c", ["./bin/../t"])] } }, "argv: t must be listed in oracle.protected_paths"],
    [{ oracle: { protected_paths: [] } }, "oracle.protected_paths: must have 1 to 256 entries"],
    [{ oracle: { protected_paths: ["t/*"] } }, "oracle.protected_paths.0: must name one file"],
  ])("%#: $1", (changes, problem) => {
    expect(problemOf(parseManifest("m.yaml", stringify(manifestWith(changes))))).toContain(problem)
  })

  test("repeated keys and second documents are refused", () => {
    const text = stringify(manifestWith())
    expect(problemOf(parseManifest("m.yaml", `${text}id: again\n`))).toMatch(/keys must be unique/)
    expect(problemOf(parseManifest("m.yaml", `${text}---\n${text}`))).toMatch(/multiple documents/)
  })
})

test("a field's type decides how its value reads", () => {
  const text = stringify(manifestWith())
    .replace("build: b", "build: 1.10")
    .replace("seed: 1", "seed: 9223372036854775807")
    .replace("schema_version: 1", 'schema_version: "1"')
    .replace("temperature: 0", "temperature:")
    .replace("- sh\n", "- true\n        - 007\n")
  const manifest = Either.getOrThrow(parseManifest("m.yaml", text.replaceAll("\n", "\r")))
  expect(manifest.oracle.commands[0].argv).toEqual(["true", "007", "check.sh"])
  expect(requestLine(manifest, "raw_tools", "/w")).toContain(
    '"build":"1.10","temperature":0,"seed":9223372036854775807,',
  )
})

test("the request matches the published vector", () => {
  const manifest = parsed({
    goal: "a < b",
    acceptance: [{ statement: "ok", id: "c" }],
    budget: {
      max_tool_calls: 5,
      max_wall_time: "3000ms",
      max_oracle_wall_time: "2s",
      max_trace_bytes: 99,
      max_estimated_cost_micros: undefined,
    },
    oracle: { commands: [{ id: "t", argv: ["x"], claim_ids: ["c"], timeout: "1s" }] },
  })
  expect(digestOf(requestLine(manifest, "raw_tools", "/w"))).toBe(
    "sha256:84e710bc0555b8b24e7ba94d493df264dce31fb3f44d595692d8734c6fd3bcb2",
  )
  expect(manifestJson(manifest)).toContain('"timeout":"1s"}],"glyphrunSpecs":null,"protectedPaths":["check.sh"]}}')
})

test("schema 2 can state four tool profiles", () => {
  const arms = [
    { name: "agent_profile", tools: ["cortex"] },
    { name: "hub_six_pins", tools: ["cortex", "mcphub"] },
    { name: "lite_profile", tools: ["cortex"] },
    { name: "lazy_discovery", tools: ["cortex"] },
  ]
  expect(armsOf(parsed({ schema_version: 2, arms }))).toEqual(arms)
})

test("the schema gives a JSON Schema that editors can check with", () => {
  const check = new Ajv({ strict: false }).compile(JSONSchema.make(Manifest))
  expect(check(manifestWith())).toBe(true)
  for (const changes of [
    { id: "A" },
    { extra: 1 },
    { budget: { max_wall_time: "soon" } },
    { budget: { max_tool_calls: 0 } },
  ])
    expect(check(manifestWith(changes))).toBe(false)
})

test.each([
  ["schema_version: 1\nargv: [/bin/sh, 5]", "accepted"],
  ["schema_version: 2\nagent: codex\narms: {a: {}}", "accepted"],
  ["schema_version: 1", "argv: is missing"],
  ["schema_version: 1\nargv: [sh]", "argv.0: must be an absolute path"],
  ["schema_version: 1\nargv: [/bin/../bin/sh]", "argv.0: must be an absolute path"],
  ["schema_version: 1\nargv: [/bin/sh]\nenv: {A: b}", "env: unknown key"],
  ["schema_version: 1\nagent: claude\narms: {}", "schema_version: must be 2"],
  ["schema_version: 2\nagent: claude", "arms: is missing"],
  ["schema_version: 2\nagent: claude\narms: {}\nargv: [/bin/sh]", "argv: cannot stand beside"],
])("launcher file %j: %s", (text, problem) => expect(problemOf(parseLauncherConfig("l.yaml", text))).toContain(problem))

test("durations have one spelling, which reads back the same", () => {
  const normal = (text) => formatDuration(Option.getOrThrow(parseDuration(text)))
  expect(["20m", "90s", "24h", "1500ms", ".5s", "1500us", "+1.5h", "1h30m10s", "10s", "7ns"].map(normal)).toEqual(
    "20m0s 1m30s 24h0m0s 1.5s 500ms 1.5ms 1h30m0s 1h30m10s 10s 7ns".split(" "),
  )
  expect(["", "5", "1d", "1 s", "s", "1.2.3s"].filter((text) => Option.isSome(parseDuration(text)))).toEqual([])
  FastCheck.assert(
    FastCheck.property(FastCheck.integer({ min: 1, max: 864e11 }), (nanos) => {
      expect(Option.getOrThrow(parseDuration(formatDuration(nanos)))).toBe(nanos)
    }),
  )
})

test.each([
  ["src/*", "src/.a", true],
  ["src/*", "src/a/b", false],
  ["src/**", "src/a/b", false],
  ["*.go", "a.go", true],
  ["a?c", "a😀c", true],
  ["a?c", "a/c", false],
  ["[a-c]x", "bx", true],
  ["[^a-c]x", "bx", false],
  ["[!a]", "!", true],
  ["[\\]\\-]", "-", true],
  ["\\*", "a", false],
  ["\\*", "*", true],
  ["{a,b}", "a", false],
  ["(a)+.", "(a)+.", true],
])("glob %s on %s: %s", (glob, path, matches) => {
  expect(isGlob(glob)).toBe(true)
  expect(compileGlobs([glob]).matches(path)).toBe(matches)
})

test("malformed globs are known, and no other fails to compile", () => {
  expect(["[", "[]", "[^]", "[a-]", "[-a]", "a\\"].filter(isGlob)).toEqual([])
  const text = FastCheck.stringOf(FastCheck.constantFrom(..."[]^-\\*?az/"))
  FastCheck.assert(
    FastCheck.property(text, (glob) => !isGlob(glob) || typeof compileGlobs([glob]).matches("a") === "boolean"),
  )
})

test("run ids sort by time", () => {
  expect(newRunId(1, 2 ** 32 - 1) < newRunId(2, 0)).toBe(true)
  expect(newRunId(2 ** 48 - 1, 2 ** 32 - 1)).toBe("run_ZZZZZZZZZZZZZZZZ")
})
