import * as Effect from "effect/Effect"
import { harvestQuestions } from "../../domain/judge/questions.js"
import type { Project } from "../../domain/Project.js"
import { lastPrompts } from "../evidence/readTranscript.js"
import { Git } from "../ports/Git.js"
import { consult } from "./consult.js"
import { excerpt, MAX_PATHS } from "./excerpt.js"
import { jevSettings } from "./jevSettings.js"

const PROMPTS = 5
const CEILING_SECONDS = 5

/** Whether a session is worth harvesting. `nudge` is null when the judge cannot say. */
export const adviseHarvest = Effect.fn("adviseHarvest")(function* (project: Project, transcript: string | undefined) {
  const { settings, unavailable } = yield* jevSettings(project)
  const threshold = settings.harvest.noul_threshold
  const unanswered = (reason: string | null) => ({ nudge: null, fixed: null, corrected: null, threshold, reason })
  if (unavailable !== null) return unanswered(unavailable)

  const status = ["status", "--porcelain", "--untracked-files=normal", "--", ":!.evolve"]
  const { stdout } = yield* (yield* Git).run(project.root, status)
  const prompts =
    transcript === undefined ? [] : yield* Effect.orElseSucceed(lastPrompts(transcript, PROMPTS), () => [])
  const state = {
    changed_files: stdout.toString().split("\n").filter(Boolean).slice(0, MAX_PATHS),
    user_messages: prompts.map(yield* excerpt),
  }
  const { answers, reason } = yield* consult(
    project,
    "harvest",
    [{ state, questions: harvestQuestions }],
    CEILING_SECONDS,
  )
  if (answers?.[0] === undefined) return unanswered(reason)
  const [fixed, corrected] = [answers[0].fixed.noul, answers[0].corrected.noul]
  return { nudge: Math.max(fixed, corrected) >= threshold, fixed, corrected, threshold, reason: null }
})
