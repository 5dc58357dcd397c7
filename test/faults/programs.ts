// Each program that writes, with the world that it starts in. `before` runs first, unharmed.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { textFile } from "../../src/domain/files/Bundle.js"
import { addLesson } from "../../src/services/cycle/addLesson.js"
import { bury } from "../../src/services/cycle/bury.js"
import { initialise } from "../../src/services/cycle/initialise.js"
import { promote } from "../../src/services/cycle/promote.js"
import { recordCycle } from "../../src/services/cycle/recordCycle.js"
import { restore } from "../../src/services/cycle/restore.js"
import { writeBaseline } from "../../src/services/cycle/writeBaseline.js"
import { decideProposals } from "../../src/services/evidence/decideProposals.js"
import { calibrate } from "../../src/services/evolve/calibrate.js"
import { compare } from "../../src/services/evolve/compare.js"
import { evaluate } from "../../src/services/evolve/evaluate.js"
import { resume } from "../../src/services/evolve/resume.js"
import { sweep } from "../../src/services/evolve/sweep.js"
import { preflight } from "../../src/services/preflight/preflight.js"
import { clean } from "../../src/services/project/clean.js"
import { approvePlan, finishPass } from "../../src/services/prune/pass.js"
import { planPass } from "../../src/services/prune/planPass.js"
import { runPass } from "../../src/services/prune/runPass.js"
import { createTask } from "../../src/services/tasks/createTask.js"
import { removeTask } from "../../src/services/tasks/removeTask.js"
import { said, transcript, typed } from "../evidence/support.js"
import { rule, shop } from "../support/fakeShop.js"
import { packageRoot } from "../support/sandbox.js"
import { NOW } from "./machine.js"

const using = (program, options) => (project) => program(project, options)
const inTurn =
  (...programs) =>
  (project) =>
    Effect.forEach(programs, (program) => program(project))
const live = (rules) =>
  shop({
    size: 1,
    files: Object.fromEntries(Object.entries(rules).map(([name, text]) => [`.claude/rules/${name}.md`, rule(text)])),
  })

const one = shop({ size: 1 })
const sweepOf = (candidate, more) => using(sweep, { candidate, k: 2, parallel: 2, ...more })
const kept = sweepOf("helpful")
const promoted = inTurn(kept, using(promote, { name: "helpful" }))
const buried = inTurn(sweepOf("placebo"), using(bury, { name: "placebo", force: true }))
const pruning = live({ needed: "HELP", idle: "Be brief." })
const approved = inTurn(using(planPass, { items: ["idle"], maxRuns: 200 }), approvePlan)

const commands = "assets/plugin/commands"
const shipped = Object.fromEntries(
  readdirSync(join(packageRoot, commands)).map((name) => [
    `/opt/cortex/${commands}/${name}`,
    readFileSync(join(packageRoot, commands, name), "utf8"),
  ]),
)
const session = transcript(
  [
    typed("Add a parser."),
    said("Done, with a regex."),
    typed("No, don't use a regex here. Use the tokenizer instead."),
  ],
  { at: NOW },
)

/** `verdict` marks an experiment; `whole`, a change that must never be seen half made; `changes`, what it may touch outside .evolve. */
export const programs = {
  sweep: { world: one, run: kept, verdict: "KEEP" },
  evaluate: { world: one, run: using(evaluate, { candidates: ["helpful"], parallel: 2 }), verdict: "KEEP" },
  compare: {
    world: shop({ size: 1, files: { "new.md": "HELP" } }),
    run: using(compare, { file: "CLAUDE.md", with: "new.md", parallel: 1 }),
    verdict: "BETTER",
  },
  calibrate: { world: one, run: using(calibrate, { k: 1 }), verdict: "CALIBRATED" },
  resume: {
    world: one,
    before: sweepOf("helpful", { budgetUsd: 0.15 }),
    run: using(resume, { budgetUsd: 5 }),
    verdict: "KEEP",
    bareResume: false,
  },
  promote: { world: one, before: kept, run: using(promote, { name: "helpful" }), whole: true, changes: ".claude" },
  swap: {
    world: live({ old: "HELP" }),
    before: sweepOf("helpful", { replace: ["old"] }),
    run: using(promote, { name: "helpful" }),
    whole: true,
    changes: ".claude",
  },
  bury: {
    world: live({ old: "Be brief." }),
    before: sweepOf(undefined, { replace: ["old"] }),
    run: using(bury, { name: "old" }),
    whole: true,
    changes: ".claude",
  },
  restore: { world: one, before: buried, run: using(restore, "placebo"), whole: true },
  cycle: { world: one, before: promoted, run: using(recordCycle, { outcome: "KEEP", name: "helpful" }), whole: true },
  baseline: { world: one, before: promoted, run: writeBaseline, whole: true },
  lesson: { world: one, run: using(addLesson, { mistake: "Guessed", correction: "Read first" }), whole: true },
  "prune plan": { world: pruning, run: planPass, whole: true },
  "prune approve": { world: pruning, before: planPass, run: approvePlan, whole: true },
  "prune run": { world: pruning, before: approved, run: using(runPass, { parallel: 1 }), changes: ".claude" },
  "prune finish": { world: pruning, before: inTurn(approved, runPass), run: finishPass, whole: true },
  preflight: {
    world: shop({ size: 2, files: { ".evolve/tasks/02/check.sh": "grep -q broken src/02.txt" } }),
    run: preflight,
  },
  "task create": {
    world: one,
    run: using(createTask, {
      title: "New",
      baseSha: "c0c0c0c",
      files: [textFile("prompt.txt", "Mend it."), textFile("check.sh", "false")],
    }),
    whole: true,
  },
  "task remove": { world: one, run: using(removeTask, "01"), whole: true },
  init: {
    world: { ...one, tasks: {}, files: { ".gitignore": "node_modules\n" } },
    elsewhere: shipped,
    run: () => initialise({}),
    changes: "",
  },
  clean: { world: one, before: kept, run: using(clean, { runs: true }), deletesResults: true },
  harvest: {
    world: one,
    elsewhere: { "/home/user/.claude/projects/-repo/a.jsonl": session },
    run: using(decideProposals, { accept: ["all"] }),
    whole: true,
  },
}
