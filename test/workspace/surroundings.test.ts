import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { liveHarness } from "../../src/services/project/liveHarness.js"
import { openProject } from "../../src/services/project/openProject.js"
import { fixPatch } from "../../src/services/tasks/fixPatch.js"
import { writeFiles } from "../support/sandbox.js"
import { FIX, isolations, plantBug, rig } from "./rig.js"
import { hasBubblewrap } from "../support/bubblewrap.js"

test.each(["blob:none", "tree:0"])("a partial clone (%s) gives a whole starting tree", async (filter) => {
  const machine = rig("auto")
  const { base, task } = plantBug(machine)
  const repository = join(machine.folder, "partial")
  machine.git("config", "uploadpack.allowFilter", "true")
  machine.git("clone", "-q", `--filter=${filter}`, `file://${machine.root}`, repository)
  expect(await machine.rollout(FIX, { repository, base, task })).toMatchObject({ pass: 1, valid: 1 })
})

test.each(isolations)("a check may write to /dev/stderr and /dev/stdout (%s)", async (isolation) => {
  const machine = rig(isolation)
  machine.commit({ file: "" })
  const task = { "check.sh": "set -e; sleep 600 & echo one > /dev/stdout; echo two > /dev/stderr" }
  expect(await machine.check("broken", { task })).toMatchObject({
    outcome: "pass",
    output: expect.stringMatching(/^one\ntwo/),
  })
})

test.skipIf(!hasBubblewrap)("an agent's home stays hidden when it has moved into a folder that is shown", async () => {
  const machine = rig("bubblewrap")
  const shown = join(machine.folder, "shown")
  writeFiles(shown, { "codex/auth.json": "{}", notes: "" })
  machine.env.CODEX_HOME = join(shown, "codex")
  machine.commit({ file: "" })
  const task = { "check.sh": `cd '${shown}' && test -e notes && ! test -e codex/auth.json` }
  expect(await machine.check("broken", { task, environment: { expose: [shown] } })).toMatchObject({ outcome: "pass" })
})

test("AGENTS.md comes from the live repository, not from the task's commit", async () => {
  const machine = rig("auto")
  machine.commit({ "CLAUDE.md": "@AGENTS.md", "AGENTS.md": "old", ".claude/CLAUDE.md": "old" })
  machine.git("rm", "-q", ".claude/CLAUDE.md")
  machine.commit({ "AGENTS.md": "new" })
  const { files, owns } = await machine.run(Effect.flatMap(openProject(), liveHarness))
  expect(files.map(({ path }) => path)).toEqual(["CLAUDE.md", "AGENTS.md"])
  expect(owns).toContain(".claude/CLAUDE.md")
})

test("git's own variables do not let secrets into a fix, or take its context away", async () => {
  const machine = rig("auto", { env: { GIT_LITERAL_PATHSPECS: "1", GIT_DIFF_OPTS: "-u0" } })
  const base = machine.commit({ file: "context\nold\n" })
  machine.write({ file: "context\nnew\n", ".env": "KEY=1" })
  const patch = String(await machine.run(Effect.flatMap(openProject(), (project) => fixPatch(project, { base }))))
  expect(patch).toContain("\n context\n")
  expect(patch).not.toContain(".env")
})

test("an install gets registry tokens, and no login of the agent or the queue", async () => {
  const machine = rig("auto", {
    env: { NPM_TOKEN: "a", ANTHROPIC_API_KEY: "b", CORTEX_QUEUE: "c", CODEX_ACCESS_TOKEN: "d" },
  })
  machine.commit({ file: "" })
  const environment = { setup: 'echo "[$NPM_TOKEN$ANTHROPIC_API_KEY$CORTEX_QUEUE$CODEX_ACCESS_TOKEN]" > seen' }
  expect((await machine.check("broken", { task: { "check.sh": "cat seen" }, environment })).output).toContain("[a]")
})
