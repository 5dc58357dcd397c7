import { rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { lab, rule, skill } from "./lab.js"

const refused = (message) => ({ error: { message: expect.stringContaining(message) } })

test("promote and cycle need a KEEP that still holds, and a cycle counts once", async () => {
  const box = lab()
  const { json } = box
  const candidate = {
    ".evolve/candidate/log/SKILL.md": skill("log", "Add a changelog line."),
    ".evolve/candidate/log/run.sh": "#!/bin/sh\n",
  }
  box.write(candidate)
  expect(await json("promote", "log")).toMatchObject(refused("has not been measured"))
  await json("sweep", "--candidate", "log", "--phase", "screen", "--tasks", "01", "--k", "1")
  expect(await json("phase")).toMatchObject({ phase: "D", verdict: "CONFIRM" })
  expect(await json("promote", "log")).toMatchObject(refused("CONFIRM"))
  expect(await json("baseline")).toMatchObject(refused("a screen"))

  expect(await box.sweep("--candidate", "log", "--tasks", "01")).toMatchObject({ verdict: "KEEP" })
  expect(await json("bury", "log")).toMatchObject(refused("KEEP"))
  box.write({ ".evolve/candidate/log/SKILL.md": skill("log", "Reworded afterwards.") })
  expect(await json("promote", "log")).toMatchObject(refused("has not been measured as it stands"))
  box.write({ ...candidate, "CLAUDE.md": "A new instruction." })
  expect(await json("promote", "log")).toMatchObject(refused("no longer holds"))
  expect(await json("phase")).toMatchObject({ phase: "B" })

  rmSync(join(box.root, "CLAUDE.md"))
  expect(await json("promote", "log")).toMatchObject({ promoted: { location: ".claude/skills/log" }, forced: false })
  box.git("add", ".claude")
  expect(box.git("ls-files", "-s", ".claude/skills/log/run.sh")).toMatch(/^100755/)
  expect(await json("phase")).toMatchObject({ phase: "A", next: "cortex cycle KEEP log" })
  expect(await json("cycle", "KILL", "log")).toMatchObject(refused("KEEP"))
  expect(await json("cycle", "keep", "log", "--theme", "a\n## forged")).toMatchObject({ cycles: 1, barren_streak: 0 })
  expect(box.read(".evolve/journal.md")).toMatch(/theme: +a ## forged\n[^]*gain 1.00 .* net_runs 2.00/)
  expect(await json("cycle", "KEEP", "log", "--force")).toMatchObject(refused("already recorded"))
  expect(await json("baseline", "--model", "other")).toMatchObject(refused("it ran on old"))
  expect(await json("baseline")).toMatchObject({ live: { "01": 1 }, live_arm: "cand", hash_v: 2 })
})

test("only a KILL is buried as killed; anything else takes --force, which is recorded", async () => {
  const box = lab()
  const { cortex, json } = box
  box.write({
    ".evolve/candidate/tone/RULE.md": rule("Be polite."),
    ".claude/rules/money/cents.md": rule("Use cents."),
  })
  expect(await box.sweep("--candidate", "tone", "--tasks", "01")).toMatchObject({ verdict: "RERUN" })
  expect(await json("bury", "tone", "--from", "candidate")).toMatchObject(refused("RERUN"))
  expect(await json("bury", "tone", "--force", "--why", "no time")).toMatchObject({ forced: true })
  expect(box.read(".evolve/graveyard/tone/BURIED.md")).toMatch(/why: {2}no time \[forced: the verdict on tone is RERUN/)
  expect(await json("cycle", "KILL", "tone")).toMatchObject(refused("RERUN"))

  box.write({ ".evolve/candidate/tone/notes.txt": "no skill yet" })
  const { buried } = await json("bury", "tone")
  expect(buried).toMatchObject([{ kind: "malformed", grave: expect.stringMatching(/tone-\d{8}T\d{6}$/) }])
  expect(await json("restore", "tone")).toMatchObject(refused("more than once"))
  expect(await json("restore", ".evolve/graveyard/tone/")).toMatchObject({ to: "candidate" })
  expect(await json("promote", "tone", "--force")).toMatchObject({ forced: true })

  expect(await json("bury", "money/cents", "--from", "live")).toMatchObject(refused("without ACCEPT"))
  await cortex("bury", "money/cents", "--force")
  expect(box.read(".evolve/journal.md").match(/^action:.*--force/gm)).toHaveLength(3)
  box.write({ ".claude/rules/money/cents.md": "new" })
  expect(await json("restore", "money/cents")).toMatchObject(refused("never overwritten"))
  rmSync(join(box.root, ".claude/rules/money"), { recursive: true })
  await cortex("restore", "money/cents")
  expect(box.read(".claude/rules/money/cents.md")).toBe(rule("Use cents."))
})

test("the original's files are read as they are", async () => {
  const box = lab()
  box.write({
    ".evolve/state.json": '\ufeff{"barren_streak": 1, "theirs": true}',
    ".evolve/ablation/parked/SKILL.md": skill("parked", "x"),
    ".evolve/graveyard/old-20260917T101500/RULE.md": rule("x"),
    ".evolve/graveyard/old-20260917T101500/BURIED.md":
      "# Buried 2026-09-17\r\n\r\nfrom: live\r\nkind: rule\r\nwhy:  x\r\n",
    ".evolve/baseline.json": "{",
  })
  const { warnings } = await box.json("status")
  expect(warnings.join("\n")).toMatch(/baseline.json[^]*cortex restore parked/)
  expect(await box.json("restore", "parked")).toMatchObject({ location: ".claude/skills/parked" })
  expect(await box.json("restore", "old")).toMatchObject({ location: ".claude/rules/old.md" })
  expect(await box.cortex("cycle", "BARREN")).toMatchObject({ code: 2, stdout: expect.stringContaining("streak 2/2") })
  expect(JSON.parse(box.read(".evolve/state.json"))).toMatchObject({ theirs: true, last: "BARREN" })
  box.write({ ".evolve/candidate/a/RULE.md": "a", ".evolve/candidate/b/RULE.md": "b" })
  expect(await box.cortex("phase")).toMatchObject({ code: 1, stdout: expect.stringContaining("phase error") })
})
