import { resolve } from "node:path"
import { planComparison } from "../../services/evolve/compare.js"
import { command } from "../framework/command.js"
import { text, toggle, words } from "../framework/flags.js"
import { experiment, runFlags, runPlan } from "./runPlan.js"

export default command({
  parameters: {
    file: text("file", "A file or folder of the set-up; alone, its uncommitted edit against HEAD"),
    with: text("with", "The version that takes the live file's place"),
    without: toggle("without", "Compare the live file with its absence"),
    model: text("model", "Another model, against baseline.model"),
    baseRef: text("base-ref", "The base arm's harness from this git ref"),
    ref: text("ref", "The changed arm's harness from this git ref"),
    tasks: words("tasks", "Task ids; all by default"),
    ...runFlags,
  },
  example: "cortex compare --file CLAUDE.md --with shorter.md",
  run: (values) =>
    runPlan(values, (project) =>
      planComparison(project, {
        ...values,
        file: values.file && resolve(values.file),
        with: values.with && resolve(values.with),
      }),
    ),
  ...experiment,
})
