import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { expect, test } from "vitest"
import { packageRoot, sandbox, writeFiles } from "../support/sandbox.js"

const stop = (box, event, env = {}) => {
  const input = typeof event === "string" ? event : JSON.stringify({ cwd: box.root, ...event })
  const hook = join(packageRoot, "assets/plugin/hooks/stop.mjs")
  const ended = spawnSync(process.execPath, [hook], { input, env: { ...box.env, ...env }, encoding: "utf8" })
  expect(ended).toMatchObject({ status: 0, stderr: "" })
  return ended.stdout === "" ? undefined : JSON.parse(ended.stdout)
}

const reminder = { systemMessage: expect.stringContaining("harvest") }

test("reminds once a session, only where Cortex is set up and something changed, and never fails", () => {
  const box = sandbox()
  box.commit({ "src/a": "a" })
  expect(stop(box, { session_id: "s" })).toBeUndefined()
  expect(box.exists(".evolve")).toBe(false)
  box.write({ ".evolve/lessons.md": "" })
  expect(stop(box, { session_id: "s" })).toBeUndefined()

  box.write({ "src/a": "b" })
  expect(stop(box, { session_id: "s", stop_hook_active: true })).toBeUndefined()
  expect(stop(box, { session_id: "s", cwd: join(box.root, "src") })).toEqual(reminder)
  expect(stop(box, { session_id: "s" })).toBeUndefined()
  expect(stop(box, { session_id: "t" }, { PATH: "" })).toBeUndefined()
  for (const input of ["", "null", '{"cwd": 1}']) expect(stop(box, input)).toBeUndefined()
})

test("with a key it defers to the judge, and falls back when that cannot answer", () => {
  const box = sandbox()
  box.write({ ".evolve/lessons.md": "", changed: "" })
  writeFiles(box.bin, { cortex: '#!/bin/sh\nexit "$ANSWER"\n' })
  expect(stop(box, { session_id: "keyless" }, { ANSWER: "3" })).toEqual(reminder)
  writeFiles(box.home, { ".config/cortex/.env": "JEV_API_KEY=dummy\n" })
  expect(stop(box, { session_id: "s" }, { ANSWER: "3" })).toBeUndefined()
  expect(stop(box, { session_id: "s" }, { ANSWER: "4" })).toEqual(reminder)
  box.commit()
  expect(stop(box, { session_id: "t" }, { ANSWER: "0" })).toEqual(reminder)
})
