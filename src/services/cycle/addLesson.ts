import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { localDay } from "../../domain/cycle/dates.js"
import { formatLesson } from "../../domain/cycle/lessons.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { selectTaskIds } from "../project/readTasks.js"
import { appendLines } from "./appendLines.js"
import { exclusively } from "./transaction.js"

/** Records one correction. A repeat is kept, since recurrence is what earns a candidate. */
export const addLesson = Effect.fn("addLesson")(function* (
  project: Project,
  lesson: { readonly tasks?: ReadonlyArray<string> | undefined; readonly mistake: string; readonly correction: string },
) {
  if (lesson.mistake.trim() === "")
    return yield* new InvalidRequest({ problem: "The lesson is empty.", remedy: "Say what the agent did." })
  const tasks = yield* selectTaskIds(project, lesson.tasks ?? [])
  const line = formatLesson({ ...lesson, tasks, date: localDay(yield* Clock.currentTimeMillis) })
  yield* appendLines(project.paths.lessons, [line])
  return { line }
}, exclusively)
