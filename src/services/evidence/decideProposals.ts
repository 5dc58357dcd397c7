import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Edit } from "../../domain/cycle/Edit.js"
import { formatLesson } from "../../domain/cycle/lessons.js"
import { taskFilesOf, type TaskProposal } from "../../domain/evidence/Proposal.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { loadsOn } from "../../domain/routing/Item.js"
import type { Task } from "../../domain/tasks/Task.js"
import { applyChange, exclusively, finishInterruptedChange } from "../cycle/transaction.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { proveTasks } from "../preflight/proveTasks.js"
import { liveItems } from "../routing/liveItems.js"
import { createTask } from "../tasks/createTask.js"
import { decisionsFile, propose, readDecisions } from "./propose.js"

export interface HarvestOptions {
  readonly days?: number | undefined
  /** Ids of proposals, or "all". An id named in one list is not part of the other's "all". */
  readonly accept?: ReadonlyArray<string> | undefined
  readonly dismiss?: ReadonlyArray<string> | undefined
}

/** Writes the task with the first of its fixes that fails before and passes after. */
const acceptTask = Effect.fn("acceptTask")(function* (project: Project, proposal: TaskProposal) {
  const { id, title, prompt, base_sha: baseSha } = proposal
  const scoped = (yield* liveItems(project)).items.filter((item) => item.paths.length > 0)
  const reasons: Array<string> = []
  yield* note(`proving ${id}: ${title}`)
  for (const fix of proposal.fixes) {
    const areas = scoped.filter((item) => fix.files.some((path) => loadsOn(item, path))).map((item) => item.name)
    const files = taskFilesOf(proposal, fix, areas)
    const draft: Task = { id, title, baseSha, prompt, exclusive: null, holdout: false, files }
    const [proof] = yield* proveTasks(project, [draft])
    if (proof?.verdict === "ok") {
      const fields = { exclusive: proof.task.exclusive ?? undefined }
      return { id, task: (yield* createTask(project, { title, baseSha, files, fields })).id, reason: null }
    }
    reasons.push(proof?.reason ?? "")
  }
  return { id, task: null, reason: reasons[0] ?? "" }
})

const appending = (path: string, lines: ReadonlyArray<string>): ReadonlyArray<Edit> =>
  lines.length === 0 ? [] : [{ _tag: "Append", path, text: lines.join("\n") }]

const chooser = (known: ReadonlyArray<string>, options: HarvestOptions) => {
  const [accept = [], dismiss = []] = [options.accept, options.dismiss].map((ids) => ids?.map((id) => id.toLowerCase()))
  const unknown = [...accept, ...dismiss].find((id) => id !== "all" && !known.includes(id))
  const both = accept.find((id) => dismiss.includes(id))
  if (unknown !== undefined || both !== undefined) {
    return new InvalidRequest({
      problem:
        unknown === undefined ? `"${both}" is both accepted and dismissed.` : `No open proposal is named "${unknown}".`,
      remedy: "See the ids with `cortex harvest`, with the same --days.",
    })
  }
  const isIn = (list: ReadonlyArray<string>, other: ReadonlyArray<string>) => (id: string) =>
    list.includes(id) || (list.includes("all") && !other.includes(id))
  return Effect.succeed({ isAccepted: isIn(accept, dismiss), isDismissed: isIn(dismiss, accept) })
}

/** Turns the chosen proposals into tasks and lesson lines. A task that cannot be proven is not written. */
export const decideProposals = Effect.fn("decideProposals")(function* (project: Project, options: HarvestOptions) {
  yield* (yield* Store).lock(join(project.paths.runs, ".harvest.lock"), { activity: "a harvest" })
  yield* finishInterruptedChange(project)
  const proposals = yield* propose(project, options)
  const ids = [...proposals.tasks, ...proposals.lessons].map(({ id }) => id)
  const { isAccepted, isDismissed } = yield* chooser(ids, options)
  // One change, since a lesson written twice would count as a recurrence.
  const record = (decided: ReadonlyArray<string>, lessons: ReadonlyArray<string> = []) => {
    const edits = [...appending(project.paths.lessons, lessons), ...appending(decisionsFile(project), decided)]
    return edits.length === 0 ? Effect.void : exclusively(applyChange(project, edits), project)
  }

  const tasks = yield* Effect.forEach(
    proposals.tasks.filter(({ id }) => isAccepted(id)),
    (proposal) =>
      Effect.tap(acceptTask(project, proposal), ({ id, task }) => record(task === null ? [] : [`${id} task ${task}`])),
  )
  const decisions = yield* readDecisions(project)
  const lessons = proposals.lessons
    .filter(({ id }) => isAccepted(id))
    .map((lesson) => {
      const task = lesson.task === null ? undefined : decisions.get(lesson.task)
      return { id: lesson.id, line: formatLesson({ ...lesson, tasks: task === undefined ? [] : [task] }) }
    })
  const dismissed = ids.filter(isDismissed)
  yield* record(
    [...lessons.map(({ id }) => `${id} lesson`), ...dismissed.map((id) => `${id} dismissed`)],
    lessons.map(({ line }) => line),
  )
  return { tasks, lessons, dismissed }
}, Effect.scoped)
