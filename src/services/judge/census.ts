import * as Effect from "effect/Effect"
import { type Theme, themeQuestions } from "../../domain/judge/questions.js"
import type { Project } from "../../domain/Project.js"
import { consult } from "./consult.js"

/** Labels every text with a theme's name, "new" or "none". `labels` is null unless all of them were labelled. */
export const census = Effect.fn("census")(function* (
  project: Project,
  { texts, themes }: { readonly themes: ReadonlyArray<Theme>; readonly texts: ReadonlyArray<string> },
) {
  const questions = themeQuestions(themes)
  const inquiries = texts.map((state) => ({ state, questions }))
  const { answers, model, reason } = yield* consult(project, "themes", inquiries)
  return { model, reason, labels: answers?.map(({ theme }) => theme.choice) ?? null }
})
