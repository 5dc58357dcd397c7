import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { fallback } from "../../domain/judge/wire.js"
import { Judge } from "../../services/ports/Judge.js"

const keyless = () => Effect.fail(fallback("no key"))

/** Sends nothing, whatever the settings say, so every program takes its keyless path. */
export const JudgeKeyless = Layer.succeed(Judge, { ask: keyless, models: keyless })
