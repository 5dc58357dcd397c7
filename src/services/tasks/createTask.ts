import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { localDay } from "../../domain/cycle/dates.js"
import { textFile } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import type { TaskDraft } from "../../domain/tasks/TaskDraft.js"
import { nextTaskId, taskYaml } from "../../domain/tasks/taskYaml.js"
import { writeBundle } from "../files.js"
import { listTaskIds } from "../project/readTasks.js"
import { lockTaskFolders, shelves } from "./shelves.js"

/** Writes the next numbered task folder, whole or not at all. */
export const createTask = Effect.fn("createTask")(function* (project: Project, draft: TaskDraft) {
  const fs = yield* FileSystem
  yield* lockTaskFolders(project)
  const id = nextTaskId((yield* Effect.forEach(Object.values(shelves(project)), listTaskIds)).flat())
  const yaml = taskYaml({
    id,
    title: draft.title,
    base_sha: draft.baseSha,
    timeout_s: project.settings.measurement.rollout_timeout_s,
    harvested: localDay(yield* Clock.currentTimeMillis),
    ...draft.fields,
  })
  const [staging, folder] = [join(project.paths.tasks, ".new"), join(project.paths.tasks, id)]
  yield* fs.remove(staging, { recursive: true, force: true })
  yield* writeBundle(staging, [...draft.files, textFile("task.yaml", yaml)])
  yield* fs.rename(staging, folder)
  return { id, folder }
}, Effect.scoped)
