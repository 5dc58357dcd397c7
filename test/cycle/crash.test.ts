import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Schema from "effect/Schema"
import { expect, test } from "vitest"
import { evolvePaths } from "../../src/domain/Project.js"
import { Settings } from "../../src/domain/settings/Settings.js"
import { MachineLive } from "../../src/layers/MachineLive.js"
import { bury } from "../../src/services/cycle/bury.js"
import { promote } from "../../src/services/cycle/promote.js"
import { recordCycle } from "../../src/services/cycle/recordCycle.js"
import { restore } from "../../src/services/cycle/restore.js"
import { finishInterruptedChange } from "../../src/services/cycle/transaction.js"
import { Store } from "../../src/services/ports/Store.js"
import { scratchFolder, writeFiles } from "../support/sandbox.js"

const files = {
  ".claude/skills/live/SKILL.md": "live",
  ".claude/skills/live/scripts/run.sh": "#!/bin/sh",
  ".evolve/candidate/new/RULE.md": "new",
  ".evolve/graveyard/old/SKILL.md": "old",
  ".evolve/graveyard/old/BURIED.md": "from: live",
  ".evolve/journal.md": "# Journal\r\n",
}

const projectAt = (root) => ({ root, paths: evolvePaths(root), settings: Schema.decodeSync(Settings)({}) })
const run = (program) => Effect.runPromiseExit(Effect.provide(program, MachineLive))

/** The files below `folder`, without Cortex's scratch space and without times. */
const contents = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((path) => !/^\.evolve\/(runs|\.)/.test(path) && statSync(join(folder, path)).isFile())
      .map((path) => [path, readFileSync(join(folder, path), "utf8").replace(/\d{4}-[\d-]+(T[\d:]+Z)?/g, "")]),
  )

/** Lets `allowed` writes through and no more, as a kill would. */
const crashingAfter = (allowed, program) => {
  let left = allowed
  const failing = (service, methods) => ({
    ...service,
    ...Object.fromEntries(
      methods.map((name) => [
        name,
        (...args) => Effect.suspend(() => (left-- > 0 ? service[name](...args) : Effect.die("killed"))),
      ]),
    ),
  })
  return program.pipe(
    Effect.updateService(FileSystem, (fs) => failing(fs, ["rename", "remove", "writeFileString"])),
    Effect.updateService(Store, (store) => failing(store, ["write"])),
  )
}

test.each(
  Object.entries({
    promote: (project) => promote(project, { name: "new", force: true }),
    bury: (project) => bury(project, { name: "live", force: true }),
    restore: (project) => restore(project, "old"),
    cycle: (project) => recordCycle(project, { outcome: "BARREN" }),
  }),
)("%s is all or nothing at every crash point", async (_, change) => {
  const fresh = () => {
    const root = scratchFolder()
    writeFiles(root, files)
    return projectAt(root)
  }
  const whole = fresh()
  expect(Exit.isSuccess(await run(change(whole)))).toBe(true)
  const states = [files, contents(whole.root)]
  const harnessOf = (state) =>
    Object.entries(state)
      .filter(([path]) => path.startsWith(".claude"))
      .toSorted()

  const seen = new Set()
  for (let allowed = 0; ; allowed++) {
    const project = fresh()
    if (Exit.isSuccess(await run(crashingAfter(allowed, change(project))))) break
    expect(states.map(harnessOf)).toContainEqual(harnessOf(contents(project.root)))
    await run(finishInterruptedChange(project))
    expect(states).toContainEqual(contents(project.root))
    seen.add(contents(project.root)[".evolve/journal.md"])
  }
  expect(seen.size).toBe(2)
})

test("an unfinished change that came with a copy of the repository is not carried out", async () => {
  const [first, copy] = [scratchFolder(), scratchFolder()]
  for (let allowed = 0; !existsSync(join(first, ".evolve/.change/steps.json")); allowed++) {
    rmSync(join(first, ".evolve"), { recursive: true, force: true })
    writeFiles(first, files)
    await run(crashingAfter(allowed, bury(projectAt(first), { name: "live", force: true })))
  }
  cpSync(first, copy, { recursive: true })
  await run(finishInterruptedChange(projectAt(copy)))
  expect(contents(copy)).toEqual(files)
})
