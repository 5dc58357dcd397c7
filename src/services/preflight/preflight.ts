import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { findText } from "../../domain/files/Bundle.js"
import { type Finding, unproven } from "../../domain/preflight/Finding.js"
import type { Project } from "../../domain/Project.js"
import type { WorkerCount } from "../../domain/settings/measurement.js"
import type { Task } from "../../domain/tasks/Task.js"
import { Store } from "../ports/Store.js"
import { readTask, selectTaskIds } from "../project/readTasks.js"
import { QUARANTINE_NOTE, shelveTask } from "../tasks/shelves.js"
import { proveTasks } from "./proveTasks.js"

export interface PreflightOptions {
  readonly tasks?: ReadonlyArray<string> | undefined
  readonly parallel?: WorkerCount | undefined
  readonly fresh?: boolean | undefined
}

export interface PreflightRow extends Finding {
  readonly id: string
  readonly remembered: boolean
}

/** Writes into task.yaml that the task must take turns, unless its author has said either way. */
const markExclusive = (project: Project, task: Task) =>
  Effect.flatMap(Store, (store) =>
    store.write(
      join(project.paths.tasks, task.id, "task.yaml"),
      `${findText(task.files, "task.yaml")?.trimEnd()}\n# preflight: the check fails beside another and passes alone\nexclusive: true\n`,
    ),
  )

/** Proves the tasks, moves those that measure nothing to `_broken/`, and logs each decision as it is made. */
export const preflight = Effect.fn("preflight")(function* (project: Project, options: PreflightOptions = {}) {
  const fs = yield* FileSystem
  const store = yield* Store
  yield* store.lock(project.paths.preflightLock, { activity: "a preflight" })
  const ids = yield* selectTaskIds(project, options.tasks)
  const log = yield* store.appender(join(project.paths.runs, "preflight.log"))
  const rows = new Map<string, PreflightRow>()

  const settle = Effect.fn("settle")(function* (row: PreflightRow) {
    const now = new Date(yield* Clock.currentTimeMillis).toISOString()
    rows.set(row.id, row)
    yield* log([now, row.id, row.verdict, row.reason].join("\t").trimEnd())
    if (row.verdict !== "invalid") return
    yield* store.write(join(project.paths.tasks, row.id, QUARANTINE_NOTE), `${now}\n${row.reason}\n`)
    yield* shelveTask(project, row.id, "live", "quarantined")
  })

  const tasks: Array<Task> = []
  for (const id of ids) {
    yield* readTask(project, id).pipe(
      Effect.map((task) => void tasks.push(task)),
      Effect.catchTag("InvalidFile", "UnsafeLink", "LimitExceeded", (error) =>
        settle({ id, remembered: false, ...unproven("invalid", "malformed", error.message) }),
      ),
    )
  }
  const unmarked = new Set(tasks.filter((task) => task.exclusive === null).map((task) => task.id))
  yield* proveTasks(project, tasks, {
    ...options,
    onProof: Effect.fnUntraced(function* ({ task, ...finding }) {
      if (task.exclusive && unmarked.has(task.id)) yield* markExclusive(project, task)
      if (finding.verdict === "ok")
        yield* fs.remove(join(project.paths.tasks, task.id, QUARANTINE_NOTE), { force: true })
      yield* settle({ id: task.id, ...finding, exclusive: task.exclusive === true })
    }),
  })

  const total = (verdict: Finding["verdict"]) => [...rows.values()].filter((row) => row.verdict === verdict).length
  return {
    tasks: ids.flatMap((id) => rows.get(id) ?? []),
    valid: total("ok"),
    quarantined: total("invalid"),
    skipped: total("skipped"),
    /** Tasks that were asked for by name must all be valid. */
    min_valid_tasks: options.tasks === undefined ? project.settings.collection.min_valid_tasks : ids.length,
  }
}, Effect.scoped)
