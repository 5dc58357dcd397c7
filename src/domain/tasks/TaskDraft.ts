import { type Bundle, findText } from "../files/Bundle.js"
import { taskFields } from "./Task.js"
import type { taskYaml } from "./taskYaml.js"

/** A task that has no number yet. */
export interface TaskDraft {
  readonly title: string
  readonly baseSha: string
  /** Further lines of task.yaml. */
  readonly fields?: Parameters<typeof taskYaml>[0] | undefined
  /** All but task.yaml: fix.patch, prompt.txt, check.sh and what the check needs. */
  readonly files: Bundle
}

/** A copy of a task's folder, to be numbered anew. */
export const draftFrom = (folder: Bundle, baseSha: string): TaskDraft => {
  const {
    id: _,
    base_sha: __,
    title = "",
    ...fields
  } = Object.fromEntries(taskFields(findText(folder, "task.yaml") ?? ""))
  return { title, baseSha, fields, files: folder.filter((file) => file.path !== "task.yaml") }
}
