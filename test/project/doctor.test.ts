import { expect, it } from "vitest"
import { deniedBwrap } from "../support/bubblewrap.js"
import { sandbox, writeFiles } from "../support/sandbox.js"

it.runIf(process.platform === "linux").each([
  [deniedBwrap, "uid map", /^Allow user namespaces/],
  ['#!/bin/sh\necho "bwrap: Unknown option --overlay-src" >&2; exit 1\n', "--overlay-src", /0\.11 or later/],
])("says why bubblewrap cannot be used (%#)", async (bwrap, complaint, remedy) => {
  const box = sandbox()
  box.configure()
  writeFiles(box.bin, { bwrap })
  const found = (await box.json("doctor")).checks.find(({ name }) => name === "isolation")
  expect(found.detail).toContain(complaint)
  expect(found.remedy).toMatch(remedy)
})
