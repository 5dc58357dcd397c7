import { relative } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Baseline } from "../../domain/cycle/Baseline.js"
import { localDay } from "../../domain/cycle/dates.js"
import type { Edit } from "../../domain/cycle/Edit.js"
import { type Fields, journalEntry } from "../../domain/cycle/journal.js"
import { State } from "../../domain/cycle/State.js"
import { describeProblems } from "../../domain/files/decode.js"
import type { Project } from "../../domain/Project.js"
import { PrunePlan } from "../../domain/prune/Plan.js"
import { InvalidFile } from "../../domain/Refusal.js"
import { readOptional } from "../files.js"

/** One of the loop's JSON files, with any keys that the schema does not know. Nothing when it is missing or blank. */
const readRecord = Effect.fnUntraced(function* <A, I>(project: Project, path: string, schema: Schema.Schema<A, I>) {
  const text = yield* readOptional(path)
  if (!text?.trim()) return undefined
  return yield* Schema.decode(Schema.parseJson(schema), { onExcessProperty: "preserve" })(text).pipe(
    Effect.mapError(
      (error) => new InvalidFile({ file: relative(project.root, path), problems: describeProblems(error) }),
    ),
  )
})

export const readState = (project: Project) =>
  Effect.map(readRecord(project, project.paths.state, State), (state) => state ?? State.make())

export const readBaseline = (project: Project) => readRecord(project, project.paths.baseline, Baseline)

export const readPlan = (project: Project) => readRecord(project, project.paths.prunePlan, PrunePlan)

/** The edit that adds an entry to the journal, dated today. */
export const journalEdit = (project: Project, title: string, fields: Fields) =>
  Effect.map(Clock.currentTimeMillis, (now): Edit => ({
    _tag: "Append",
    path: project.paths.journal,
    text: journalEntry(localDay(now), title, fields),
  }))
