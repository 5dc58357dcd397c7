import { basename, join, resolve } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Step } from "../../domain/agent/AgentReport.js"
import { taskFingerprint } from "../../domain/evolve/fingerprints.js"
import type { Header } from "../../domain/evolve/Header.js"
import { evidenceFolder, settledRows } from "../../domain/experiment/Log.js"
import { toAtif } from "../../domain/interchange/atif.js"
import type { Refused } from "../../domain/interchange/Transfer.js"
import type { Project } from "../../domain/Project.js"
import { parseTask } from "../../domain/tasks/Task.js"
import { newestResultsFile, readResults } from "../evolve/results.js"
import { readOptional } from "../files.js"
import { Host } from "../ports/Host.js"
import { Store } from "../ports/Store.js"
import { readShelves } from "../tasks/readShelves.js"
import type { Exported } from "./exporting.js"
import { intoFreshFolder } from "./target.js"

interface AtifOptions {
  readonly out: string
  readonly results?: string | undefined
}

const decodeSteps = Schema.decodeUnknownOption(Schema.parseJson(Schema.Array(Step)))

/** The prompts of the tasks that are still as the experiment saw them. */
const promptsOf = Effect.fn("promptsOf")(function* (project: Project, header: Header) {
  const folders = yield* readShelves(project, ["live", "quarantined", "removed"])
  const tasks = Arr.getRights(folders.map(({ id, files }) => parseTask(id, files)))
  const unchanged = tasks.filter((task) => taskFingerprint(task) === header.task_fingerprints[task.id])
  return new Map(unchanged.map(({ id, prompt }) => [id, prompt]))
})

const writeRollouts = Effect.fnUntraced(function* (project: Project, options: AtifOptions, out: string) {
  const store = yield* Store
  const file = options.results ? resolve((yield* Host).cwd, options.results) : yield* newestResultsFile(project)
  const { header, rows } = yield* readResults(file)
  const prompts = yield* promptsOf(project, header)
  const exported: Array<string> = []
  const refused: Array<Refused> = []
  for (const row of settledRows(rows)) {
    const name = [row.t, row.v, row.r].join("-").replace(/[^\w.-]+/g, "_")
    const steps = decodeSteps(yield* readOptional(join(evidenceFolder(file, row), "steps.json")))
    if (Option.isNone(steps)) refused.push({ name: `rollout ${name}`, reason: "its steps were not recorded" })
    else {
      const id = `${basename(file, ".jsonl")}/${name}`
      const trajectory = toAtif({ id, header, row, prompt: prompts.get(row.t), steps: steps.value })
      yield* store.write(join(out, name, "trajectory.json"), `${JSON.stringify(trajectory, null, 2)}\n`)
      exported.push(name)
    }
  }
  return { exported, refused } satisfies Omit<Exported, "out">
})

/** Writes each rollout of an experiment as `<task>-<arm>-<run>/trajectory.json`. */
export const exportAtif = (project: Project, options: AtifOptions) =>
  intoFreshFolder(options.out, (folder) => writeRollouts(project, options, folder))
