import * as Effect from "effect/Effect"
import { scopeQuestions, skillScopeQuestions } from "../../domain/judge/questions.js"
import type { Project } from "../../domain/Project.js"
import type { Source } from "../../domain/routing/Item.js"
import { touchedFiles } from "../../domain/tasks/patch.js"
import type { Task } from "../../domain/tasks/Task.js"
import { consult } from "./consult.js"
import { excerpt, MAX_PATHS } from "./excerpt.js"

/** For each task, whether it is about the item and whether an agent would open a skill. */
export const judgeRelevance = Effect.fn("judgeRelevance")(function* (
  project: Project,
  { document, item }: Source,
  tasks: ReadonlyArray<Task>,
) {
  const cut = yield* excerpt
  const guidance = { name: item.name, description: cut(item.description), text: cut(document.body) }
  const inquiries = tasks.map((task) => ({
    state: {
      guidance,
      task: { title: task.title, prompt: cut(task.prompt), files: touchedFiles(task).slice(0, MAX_PATHS) },
    },
    questions: item.kind === "skill" ? skillScopeQuestions : scopeQuestions,
  }))
  const { answers, model, reason } = yield* consult<typeof scopeQuestions | typeof skillScopeQuestions>(
    project,
    "scope",
    inquiries,
  )
  const verdicts = answers?.map((answer) => ({
    relevant: answer.relevant.noul >= 0.5,
    invoked: "invoked" in answer && answer.invoked.noul >= 0.5,
  }))
  return { model, reason, verdicts: verdicts ?? null }
})
