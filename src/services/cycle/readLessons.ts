import * as Effect from "effect/Effect"
import { parseLessons } from "../../domain/cycle/lessons.js"
import type { Project } from "../../domain/Project.js"
import { readOptional } from "../files.js"

export const readLessons = (project: Project) =>
  Effect.map(readOptional(project.paths.lessons), (text) => parseLessons(text ?? ""))
