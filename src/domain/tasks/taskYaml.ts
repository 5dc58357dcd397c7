import { findText } from "../files/Bundle.js"
import { type Task, taskFields } from "./Task.js"

/** Lines for task.yaml, each value on one line. Absent values are left out. */
export const taskYaml = (fields: Readonly<Record<string, string | number | boolean | undefined>>): string =>
  Object.entries(fields)
    .flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${String(value).replace(/\s+/g, " ").trim()}\n`))
    .join("")

export const taskField = (task: Pick<Task, "files">, key: string): string | undefined =>
  taskFields(findText(task.files, "task.yaml") ?? "").get(key)

/** The install step for one task: `setup: none` in its task.yaml runs it on the tools on PATH. */
export const setupOf = (task: Pick<Task, "files">, configured: string): string =>
  configured === "auto" && taskField(task, "setup") === "none" ? "none" : configured

/** One more than the highest number in use, in two digits or more. */
export const nextTaskId = (taken: ReadonlyArray<string>): string =>
  String(taken.reduce((highest, id) => Math.max(highest, parseInt(id, 10) || 0), 0) + 1).padStart(2, "0")
