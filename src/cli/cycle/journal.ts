import * as Effect from "effect/Effect"
import { addJournalNote } from "../../services/cycle/addJournalNote.js"
import { openProject } from "../../services/project/openProject.js"
import { command } from "../framework/command.js"
import { argument, requiredText, text } from "../framework/flags.js"

export default command({
  parameters: {
    subject: argument("subject", "The item that the entry is about"),
    kind: text("kind", "Such as path-repair"),
    note: requiredText("note", "What changed, and why"),
  },
  example: 'cortex journal api --kind path-repair --note "api/** is now backend/**"',
  run: (entry) => Effect.flatMap(openProject(), (project) => addJournalNote(project, entry)),
  render: ({ kind, subject }) => `journal: ${kind} on ${subject}`,
})
