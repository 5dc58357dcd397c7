import * as Effect from "effect/Effect"
import { doubtQuestions } from "../../domain/judge/questions.js"
import type { Project } from "../../domain/Project.js"
import type { Item } from "../../domain/routing/Item.js"
import { consult } from "./consult.js"

export interface Doubted extends Pick<Item, "name" | "kind" | "tier" | "description" | "paths"> {
  /** One line on how it is used or how it won its place. */
  readonly evidence?: string | undefined
}

/** Scores items from 0 to 4, most doubted first. `scores` is null unless every item got one. */
export const rankByDoubt = Effect.fn("rankByDoubt")(function* (project: Project, items: ReadonlyArray<Doubted>) {
  const inquiries = items.map(({ description, evidence, kind, name, paths, tier }) => ({
    state: { name, kind, tier, description, paths, evidence },
    questions: doubtQuestions,
  }))
  const { answers, model, reason } = yield* consult(project, "prune", inquiries)
  const scores = answers
    ?.map(({ doubt: { confidence, score } }, index) => ({ name: items[index]?.name ?? "", score, confidence }))
    .toSorted((left, right) => right.score - left.score)
  return { model, reason, scores: scores ?? null }
})
