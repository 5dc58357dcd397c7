import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, test } from "vitest"
import { packageRoot, sandbox } from "../support/sandbox.js"

test("the code cache is used when sound, and replaced when it is cut short or belongs to another build", () => {
  const box = sandbox()
  const installed = join(box.folder, "package")
  for (const part of ["package.json", "dist/cli"])
    cpSync(join(packageRoot, part), join(installed, part), { recursive: true })
  symlinkSync(join(packageRoot, "node_modules"), join(installed, "node_modules"))
  const config = () =>
    execFileSync(process.execPath, [join(installed, "dist/cli/cortex.js"), "config"], {
      cwd: box.root,
      env: box.env,
      encoding: "utf8",
    })
  const cache = join(installed, ".cache/config.v8")

  const printed = config()
  const sound = readFileSync(cache)
  expect(config()).toBe(printed)
  expect(readFileSync(cache).equals(sound)).toBe(true)

  for (const spoiled of [sound.subarray(0, 5000), Buffer.concat([Buffer.from("?"), sound.subarray(1)])]) {
    writeFileSync(cache, spoiled)
    expect(config()).toBe(printed)
    expect(readFileSync(cache).equals(spoiled)).toBe(false)
  }
})

test("the everyday bundle holds neither the report's charts nor the unused parts of Schema", () => {
  const code = readFileSync(join(packageRoot, "dist/cli/everyday.js"), "utf8")
  expect(["BigDecimalFromSelf", "transverse-mercator"].filter((name) => code.includes(name))).toEqual([])
})
