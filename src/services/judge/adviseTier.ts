import * as Effect from "effect/Effect"
import { tierQuestions } from "../../domain/judge/questions.js"
import type { Project } from "../../domain/Project.js"
import { footprintOf } from "../../domain/routing/reach.js"
import { readTasks } from "../project/readTasks.js"
import { consult } from "./consult.js"
import { excerpt, MAX_PATHS } from "./excerpt.js"
import { jevSettings } from "./jevSettings.js"

/** A second opinion on where a remedy belongs. `layer` is null without one, or below the confidence floor. */
export const adviseTier = Effect.fn("adviseTier")(function* (
  project: Project,
  theme: string,
  taskIds: ReadonlyArray<string> = [],
) {
  const footprints = (yield* readTasks(project, taskIds)).map(footprintOf)
  const files = (key: "existing" | "created") =>
    [...new Set(footprints.flatMap((files) => files[key]))].slice(0, MAX_PATHS)
  const state = { problem: (yield* excerpt)(theme), files_edited: files("existing"), files_created: files("created") }
  const { answers, model, reason } = yield* consult(project, "tier", [{ state, questions: tierQuestions }])
  const floor = (yield* jevSettings(project)).settings.confidence_floor
  const pick = answers?.[0]?.layer
  if (pick === undefined) return { layer: null, confidence: null, floor, model, reason }
  const { choice, confidence } = pick
  return confidence < floor
    ? { layer: null, confidence, floor, model, reason: `confidence ${confidence} is below the floor of ${floor}` }
    : { layer: choice as keyof typeof tierQuestions.layer.criteria, confidence, floor, model, reason: null }
})
