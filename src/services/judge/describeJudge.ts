import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { doctorQuestions } from "../../domain/judge/questions.js"
import type { Project } from "../../domain/Project.js"
import { consult } from "./consult.js"
import { jevSettings } from "./jevSettings.js"

const remedyFor = (reason: string, personalFile: string): string => {
  if (reason === "no key") return `Put JEV_API_KEY in ${personalFile}.`
  if (reason === "invalid key") return "Check that JEV_BASE_URL is the route that issued the key, then the key itself."
  return "See `cortex jev config`. Until it answers, Cortex works as it does without Jev."
}

/** Whether the judge answers. When it is switched on, this sends one fixed greeting. */
export const describeJudge = Effect.fn("describeJudge")(function* (project: Project) {
  const { enabled, personalFile, rows, settings, warnings } = yield* jevSettings(project)
  const key = rows.find((row) => row.key === "jev.api_key" && row.value === "set")?.source ?? null
  const facts = { enabled, key_source: key, endpoint: settings.base_url, model_requested: settings.model, warnings }
  if (!enabled) {
    const summary = key === null ? "off" : `off, though ${key} holds a key`
    const remedy = key === null ? null : "Set JEV_ENABLED=1 beside the key to switch it on."
    return { state: "off" as const, summary, remedy, model: null, latency_ms: null, ...facts }
  }
  const start = yield* Clock.currentTimeMillis
  const { model, reason } = yield* consult(project, "doctor", [{ state: "Good morning.", questions: doctorQuestions }])
  if (reason !== null) {
    const [summary, remedy] = [`unavailable (${reason})`, remedyFor(reason, personalFile)]
    return { state: "unavailable" as const, summary, remedy, model, latency_ms: null, ...facts }
  }
  const latency_ms = (yield* Clock.currentTimeMillis) - start
  return {
    state: "ok" as const,
    summary: `${model} answered in ${latency_ms} ms`,
    remedy: null,
    model,
    latency_ms,
    ...facts,
  }
})
