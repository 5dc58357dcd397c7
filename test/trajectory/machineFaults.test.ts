import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { failIfExhausted } from "../../src/services/trajectory/machineFaults.js"
import { hasBubblewrap } from "../support/bubblewrap.js"
import { writeFiles } from "../support/sandbox.js"
import { scenario } from "./scenario.js"

test.each([
  ["spawn node EAGAIN", true],
  ["node could not start (ENOMEM)", true],
  ["node could not start (too many open files)", true],
  ["bwrap: Can't fork for pid 1: Cannot allocate memory", true],
  ["bwrap: Creating new namespace failed: nesting depth or /proc/sys/user/max_*_namespaces exceeded (ENOSPC)", true],
  ["spawn /opt/EIO/check EACCES", false],
  ["check was not found (ENOENT)", false],
  ["bwrap: Can't chdir to /run/one: Permission denied", false],
])("whether %j is the machine's fault: %s", (reason, expected) => {
  const output = { exit: { _tag: "NotStarted", reason } }
  expect(Effect.runSync(Effect.isFailure(failIfExhausted(output)))).toBe(expected)
})

test.skipIf(!hasBubblewrap)(
  "an oracle whose sandbox finds no room pauses the run, and costs the arm nothing",
  async () => {
    const box = await scenario({
      one: 'fix(); if (!fs.existsSync(process.env.FULL + ".was")) sh("touch $FULL $FULL.was")',
      two: "",
    })
    const full = (box.env.FULL = join(box.folder, "full"))
    const bwrap = execFileSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).trim()
    const complaint = "bwrap: Creating new namespace failed: Resource temporarily unavailable"
    writeFiles(box.bin, {
      bwrap: `#!/bin/sh\n[ -e ${full} ] && { echo ${complaint} >&2; exit 1; }\nexec ${bwrap} "$@"\n`,
    })

    const ending = await box.run({ isolation: "bubblewrap" }).then(({ by }) => `counted: ${by.one.counted}`, String)
    expect(ending).toContain(complaint)
    rmSync(full)
    const { by } = await box.run({ isolation: "bubblewrap", resume: true })
    expect([by.one.success, by.two.success]).toEqual([true, false])
  },
)
