import { basename } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { settledRows } from "../../domain/experiment/Log.js"
import { findText } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { expectationsOf } from "../../domain/tasks/Expectations.js"
import { countPasses, type Health, healthAdvice, healthOf } from "../../domain/tasks/health.js"
import { touchedFiles } from "../../domain/tasks/patch.js"
import { parseTask } from "../../domain/tasks/Task.js"
import { taskField } from "../../domain/tasks/taskYaml.js"
import { mapPastRollouts } from "../evolve/pastRollouts.js"
import { openProofMemory } from "../preflight/proofMemory.js"
import { findShelved, readShelves, type Shelved } from "./readShelves.js"
import { QUARANTINE_NOTE } from "./shelves.js"

/** By task, its rollouts in each experiment and arm, newest first. */
const passHistory = Effect.fn("passHistory")(function* (project: Project) {
  const entries = yield* mapPastRollouts(project, ({ candidate, file }, rows) =>
    Object.values(Arr.groupBy(settledRows(rows), (row) => `${row.t} ${row.v}`)).map((group) => ({
      task: group[0].t,
      experiment: basename(file),
      candidate,
      arm: group[0].v,
      ...countPasses(group),
    })),
  )
  return Arr.groupBy(entries.flat(), (entry) => entry.task)
})

const describeAll = Effect.fn("describeAll")(function* (project: Project, folders: ReadonlyArray<Shelved>) {
  const memory = yield* openProofMemory(project)
  const histories = yield* passHistory(project)
  return yield* Effect.forEach(
    folders,
    Effect.fnUntraced(function* (folder) {
      const history = histories[folder.id] ?? []
      const sum = (key: "passes" | "runs" | "invalid") => history.reduce((total, entry) => total + entry[key], 0)
      const totals = { passes: sum("passes"), runs: sum("runs"), invalid: sum("invalid") }
      const task = parseTask(folder.id, folder.files)
      const [health, problem]: readonly [Health, string | undefined] =
        folder.shelf === "quarantined"
          ? ["quarantined", findText(folder.files, QUARANTINE_NOTE)?.trim().split("\n").at(-1)]
          : Either.isLeft(task)
            ? ["incomplete", folder.unreadable ?? task.left.problems.join("; ")]
            : [healthOf((yield* memory.recall(task.right)) !== undefined, totals), undefined]
      const expectations = Either.getOrUndefined(expectationsOf(folder))
      const summary = {
        id: folder.id,
        title: taskField(folder, "title") ?? "",
        health,
        problem: problem ?? null,
        ...totals,
        base_sha: taskField(folder, "base_sha") ?? null,
        mined_from: taskField(folder, "mined_from") ?? null,
        runner: expectations?.runner ?? null,
        exclusive: Either.isRight(task) && task.right.exclusive === true,
        holdout: Either.isRight(task) && task.right.holdout,
      }
      const detail = () => ({
        advice: healthAdvice[health],
        prompt: Either.isRight(task) ? task.right.prompt : (findText(folder.files, "prompt.txt")?.trim() ?? null),
        fix_files: touchedFiles(folder),
        fail_to_pass: expectations?.fail_to_pass ?? null,
        pass_to_pass: expectations?.pass_to_pass.length ?? null,
        history,
      })
      return { summary, detail }
    }),
  )
})

/** The suite and its quarantine, with each task's health and its passes over all experiments. */
export const listTasks = Effect.fn("listTasks")(function* (project: Project) {
  const described = yield* describeAll(project, yield* readShelves(project, ["live", "quarantined"]))
  return { tasks: described.map(({ summary }) => summary) }
})

export const showTask = Effect.fn("showTask")(function* (project: Project, id: string) {
  const described = yield* describeAll(project, [yield* findShelved(project, id)])
  const { summary, detail } = Arr.unsafeGet(described, 0)
  return { ...summary, ...detail() }
})
