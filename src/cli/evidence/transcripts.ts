import * as Effect from "effect/Effect"
import { daysAgo, findSessions } from "../../services/evidence/findSessions.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { whole } from "../framework/flags.js"
import { lines } from "../framework/text.js"

export default command({
  parameters: { days: whole("days", "How far back to look; collection.lookback_days without it") },
  example: "cortex harness transcripts --days 14",
  run: ({ days }) =>
    Effect.gen(function* () {
      const project = yield* openProject()
      return yield* findSessions(project, yield* daysAgo(days ?? project.settings.collection.lookback_days))
    }),
  json: (sessions) => sessions.map(({ agent, file, id, sidechain }) => ({ agent, id, file, sidechain })),
  render: (sessions) => lines(...sessions.map(({ file }) => file)),
})
