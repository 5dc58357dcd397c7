import { text as readAll } from "node:stream/consumers"
import * as Effect from "effect/Effect"
import { parseRecord } from "../../domain/files/jsonLines.js"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { adviseHarvest } from "../../services/judge/adviseHarvest.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { text } from "../framework/flags.js"

/** The transcript that a Stop hook's input names. Nobody may be writing to stdin, so the wait is short. */
const hookTranscript = Effect.tryPromise(async () => (process.stdin.isTTY ? "" : readAll(process.stdin))).pipe(
  Effect.timeout("1 second"),
  Effect.ensuring(Effect.sync(() => process.stdin.destroy())),
  Effect.match({ onSuccess: (input) => parseRecord(input)?.transcript_path, onFailure: () => undefined }),
  Effect.map((path) => (typeof path === "string" ? path : undefined)),
)

export default command({
  parameters: {
    transcript: text("transcript", "The session's transcript; by default, the one in the hook input on stdin"),
  },
  example: "cortex jev harvest",
  run: ({ transcript }) =>
    Effect.gen(function* () {
      return yield* adviseHarvest(yield* openProject(), transcript ?? (yield* hookTranscript))
    }).pipe(Effect.provide(JudgeLive)),
  render: ({ corrected, fixed, nudge, reason }) =>
    nudge === null
      ? `harvest advice unavailable (${reason})`
      : `${nudge ? "worth harvesting" : "nothing to harvest"}  (fixed ${fixed}, corrected ${corrected})`,
  exitCode: ({ nudge }) => (nudge === null ? 4 : nudge ? 0 : 3),
})
