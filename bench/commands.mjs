// The commands that only read, and their library calls, on simulated histories of three sizes.
// usage: npm run build:library && node bench/commands.mjs [small] [year] [decade]
import * as Effect from "effect/Effect"
import * as Cortex from "../dist/lib/index.js"
import { call, repositoryWith } from "./history.mjs"
import { bareNode, cortex, env, median, repeat, rounded, timed } from "./support.mjs"

/** Sessions are those of the last week, since Claude Code deletes old ones. */
const sizes = {
  small: { experiments: 2, tasks: 5, items: 3, files: 0, sessions: 2 },
  year: { experiments: 150, tasks: 100, items: 40, files: 2000, sessions: 30 },
  decade: { experiments: 1500, tasks: 1000, items: 400, files: 20_000, sessions: 300 },
}

const forecast = (plan) => (project) => Effect.flatMap(plan(project), (made) => Cortex.estimatePlan(project, made))
const commands = {
  "--help": undefined,
  config: Cortex.describeSettings,
  status: Cortex.status,
  phase: Cortex.findPhase,
  score: Cortex.scoreResults,
  skills: Cortex.checkRouting,
  "scope --candidate idle": (project) => Cortex.scope(project, { candidate: "idle" }),
  usage: (project) => Cortex.usage(project, {}),
  themes: (project) => Cortex.themes(project, {}),
  "task list": Cortex.listTasks,
  "task show 01": (project) => Cortex.showTask(project, "01"),
  show: undefined,
  "report --format markdown": undefined,
  "prune status": Cortex.passStatus,
  "prune estimate": undefined,
  "mine --dry-run": undefined,
  // Few tasks, since the first run proves each.
  "evaluate idle --dry-run --tasks 1,2,3,4,5": forecast((project) =>
    Cortex.planEvaluation(project, { candidates: ["idle"], tasks: ["1", "2", "3", "4", "5"] }),
  ),
}

// The library calls see the same machine as the commands.
for (const name of Object.keys(process.env)) delete process.env[name]
Object.assign(process.env, env)

const callMs = async (program) => {
  const started = performance.now()
  await call(Effect.scoped(program))
  return Math.round(performance.now() - started)
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sizes)) {
  const root = await repositoryWith(name, sizes[name])
  const node = median(repeat(9, () => timed(root, bareNode)))
  const table = {}
  for (const [line, program] of Object.entries(commands)) {
    // The first run of a command fills the code cache, which the median leaves out. The largest size reuses it.
    const run = median(repeat(name === "decade" ? 1 : 3, () => timed(root, cortex(...line.split(" ")))))
    table[line] = {
      ms: Math.round(1000 * run.seconds),
      "x node -e 0": rounded(run.seconds / node.seconds),
      "x its CPU time": rounded(run.cpu / node.cpu),
      "library call (ms)": program
        ? await callMs(Effect.flatMap(Cortex.openProject(root), (project) => program(project)))
        : null,
    }
  }
  console.log(`${name}: ${JSON.stringify(sizes[name])}; node -e 0 takes ${Math.round(1000 * node.seconds)} ms`)
  console.table(table)
}
