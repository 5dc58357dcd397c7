import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Ajv } from "ajv"
import { expect, it } from "vitest"
import { parse } from "yaml"
import { jsonSchemas } from "../../src/domain/jsonSchemas.js"
import { packageRoot, sandbox } from "../support/sandbox.js"

const accepts = (schema, text) => new Ajv({ strict: false }).validate(schema, parse(text))

it("JSON Schemas accept real files and refuse a misspelt key", async () => {
  const repo = sandbox()
  await repo.cortex("init")
  const config = await repo.json("schema", "config")
  expect(
    [repo.read(".evolve/config.yaml"), "gates: {regresion_tolerance: 1}"].map((text) => accepts(config, text)),
  ).toEqual([true, false])
  expect(
    ["id: 09\nbase_sha: abc1234\nharvested: 2027-01-02", "id: 1"].map((text) => accepts(jsonSchemas.task(), text)),
  ).toEqual([true, false])
  for (const [name, path] of Object.entries({
    manifest: "trajectory/scenario.yaml",
    contract: "atlas/emulator-spec.yaml",
  })) {
    const text = readFileSync(join(packageRoot, "examples", path), "utf8")
    expect([text, `${text}\nstray: 1`].map((each) => accepts(jsonSchemas[name](), each))).toEqual([true, false])
  }
  for (const generate of Object.values(jsonSchemas))
    expect(new Ajv({ strict: false }).validateSchema(generate())).toBe(true)
})

it("bash completes commands, subcommands and flags", async () => {
  const { script } = await sandbox().json("completions", "bash")
  const complete = (...words) => {
    const ask = `COMP_WORDS=(cortex ${words.join(" ")}); COMP_CWORD=${words.length}; $(complete -p cortex | sed 's/.*-F \\([^ ]*\\).*/\\1/') cortex; echo "\${COMPREPLY[*]}"`
    return execFileSync("bash", { input: `${script}\n${ask}`, encoding: "utf8" }).trim()
  }
  expect([complete("eva"), complete("task", "ne"), complete("evaluate", "--bud")]).toEqual([
    "evaluate",
    "new",
    "--budget-usd",
  ])
})
