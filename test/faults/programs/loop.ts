// The programs that measure a change to the harness and act on the verdict.
import { addJournalNote } from "../../../src/services/cycle/addJournalNote.js"
import { addLesson } from "../../../src/services/cycle/addLesson.js"
import { bury } from "../../../src/services/cycle/bury.js"
import { evolve } from "../../../src/services/cycle/evolve.js"
import { initialise } from "../../../src/services/cycle/initialise.js"
import { promote } from "../../../src/services/cycle/promote.js"
import { recordCycle } from "../../../src/services/cycle/recordCycle.js"
import { restore } from "../../../src/services/cycle/restore.js"
import { writeBaseline } from "../../../src/services/cycle/writeBaseline.js"
import { calibrate } from "../../../src/services/evolve/calibrate.js"
import { compare } from "../../../src/services/evolve/compare.js"
import { evaluate } from "../../../src/services/evolve/evaluate.js"
import { resume } from "../../../src/services/evolve/resume.js"
import { sweep } from "../../../src/services/evolve/sweep.js"
import { clean } from "../../../src/services/project/clean.js"
import { nextItem, recordItem } from "../../../src/services/prune/oneByOne.js"
import { approvePlan, cancelPlan, finishPass } from "../../../src/services/prune/pass.js"
import { planPass } from "../../../src/services/prune/planPass.js"
import { runPass } from "../../../src/services/prune/runPass.js"
import { settleSwap } from "../../../src/services/prune/swap.js"
import { obedient, rule, shop } from "../../support/fakeShop.js"
import { inTurn, shipped, using } from "./support.js"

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
const approving = (item) => inTurn(using(planPass, { items: [item], maxRuns: 200 }), approvePlan)
const approved = approving("idle")
const pruneRun = using(runPass, { parallel: 1 })
const swapped = sweepOf("helpful", { replace: ["old"] })

const draft = {
  name: "helpful",
  theme: "mending",
  kind: "rule",
  lessons: [1, 2, 3],
  tasks: [],
  paths: ["src/**"],
  body: "HELP",
}
const drafting = {
  ...one,
  files: {
    ".evolve/config.yaml": "{ measurement: { retry_backoff_s: 0 }, collection: { min_valid_tasks: 1 } }",
    ".evolve/lessons.md": "2030-01-01 | task 01 | Botched it | Ask for help\n".repeat(3),
  },
  agent: (given) => (given.prompt.startsWith("Draft") ? { claim: JSON.stringify(draft) } : obedient(given)),
}

export const loop = {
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
    resumes: false,
  },
  promote: {
    world: one,
    before: kept,
    run: using(promote, { name: "helpful" }),
    whole: true,
    changes: ["/repo/.claude"],
  },
  swap: {
    world: live({ old: "HELP" }),
    before: swapped,
    run: using(promote, { name: "helpful" }),
    whole: true,
    changes: ["/repo/.claude"],
  },
  bury: {
    world: live({ old: "Be brief." }),
    before: sweepOf(undefined, { replace: ["old"] }),
    run: using(bury, { name: "old" }),
    whole: true,
    changes: ["/repo/.claude"],
  },
  restore: { world: one, before: buried, run: using(restore, "placebo"), whole: true },
  cycle: { world: one, before: promoted, run: using(recordCycle, { outcome: "KEEP", name: "helpful" }), whole: true },
  baseline: { world: one, before: promoted, run: writeBaseline, whole: true },
  lesson: { world: one, run: using(addLesson, { mistake: "Guessed", correction: "Read first" }), whole: true },
  journal: { world: one, run: using(addJournalNote, { subject: "api", note: "Mended a glob" }), whole: true },
  evolve: {
    world: drafting,
    run: using(evolve, { promote: true, parallel: 2 }),
    once: true,
    alwaysAt: /^crash at FileSystem.makeDirectory \/repo\/.evolve$/,
    changes: ["/repo/.claude"],
  },
  "prune plan": { world: pruning, run: planPass, whole: true },
  "prune approve": { world: pruning, before: planPass, run: approvePlan, whole: true },
  "prune cancel": { world: pruning, before: approved, run: cancelPlan, whole: true },
  "prune next": { world: pruning, before: approved, run: nextItem, whole: true },
  "prune record": {
    world: pruning,
    before: inTurn(approving("needed"), sweepOf(undefined, { replace: ["needed"] })),
    run: using(recordItem, { name: "needed" }),
    whole: true,
  },
  "prune swap": {
    world: live({ old: "HELP" }),
    before: swapped,
    run: using(settleSwap, "helpful"),
    whole: true,
    changes: ["/repo/.claude"],
  },
  // An ACCEPT takes dozens of like rollouts, so one pass is struck from its start and another near its end.
  "prune run, keeping": { world: pruning, before: approving("needed"), run: pruneRun },
  "prune run, burying": {
    world: pruning,
    before: approved,
    killedAt: { rollout: -2 },
    alwaysAt: /^fail at FileSystem.stat .*fix.patch/,
    run: pruneRun,
    changes: ["/repo/.claude"],
  },
  "prune finish": { world: pruning, before: inTurn(approved, runPass), run: finishPass, whole: true },
  init: {
    world: { ...one, tasks: {}, files: { ".gitignore": "node_modules\n" } },
    elsewhere: shipped("assets/plugin/commands"),
    run: () => initialise({}),
    changes: ["/repo/"],
  },
  clean: { world: one, before: kept, run: using(clean, { runs: true }), deletesResults: true },
}
