import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { fallback, timedOut } from "../../domain/judge/wire.js"
import type { Project } from "../../domain/Project.js"
import { Judge } from "../ports/Judge.js"
import { jevSettings } from "./jevSettings.js"

/** The models that the endpoint offers, or why it does not say. */
export const listModels = Effect.fn("listModels")(function* (project: Project) {
  const { access, settings } = yield* jevSettings(project)
  return yield* Either.mapLeft(access, fallback).pipe(
    Effect.flatMap((yield* Judge).models),
    Effect.timeoutFail({ duration: settings.timeout_s * 1000, onTimeout: () => timedOut }),
    Effect.match({
      onSuccess: (models) => ({ configured: settings.model, models, reason: null }),
      onFailure: ({ reason }) => ({ configured: settings.model, models: null, reason }),
    }),
  )
})
