import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { journalEdit } from "./records.js"
import { applyChange, exclusively } from "./transaction.js"

/** Records a change that needed no measurement, such as the repair of a dead glob. */
export const addJournalNote = Effect.fn("addJournalNote")(function* (
  project: Project,
  entry: { readonly subject: string; readonly kind?: string | undefined; readonly note: string },
) {
  const kind = entry.kind ?? "note"
  yield* applyChange(project, [yield* journalEdit(project, entry.subject, { kind, note: entry.note })])
  return { ...entry, kind }
}, exclusively)
