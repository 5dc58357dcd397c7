import * as Effect from "effect/Effect"
import { tierQuestions } from "../../domain/judge/questions.js"
import { JudgeLive } from "../../layers/judge/JudgeLive.js"
import { adviseTier } from "../../services/judge/adviseTier.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { argument, words } from "../framework/flags.js"

export default command({
  parameters: {
    theme: argument("theme", "The recurring problem, in a sentence"),
    tasks: words("tasks", "Tasks that show it; the names of their fixes' files are sent too"),
  },
  example: 'cortex jev tier "forgets the changelog when it edits billing code" --tasks "02 04"',
  run: ({ tasks, theme }) =>
    Effect.flatMap(openProject(), (project) => adviseTier(project, theme, tasks)).pipe(Effect.provide(JudgeLive)),
  render: ({ confidence, layer, reason }) =>
    layer === null
      ? `tier unavailable (${reason})`
      : `tier: ${layer}  (confidence ${confidence})\n  ${tierQuestions.layer.criteria[layer]}`,
  exitCode: ({ layer }) => (layer === null ? 3 : 0),
})
