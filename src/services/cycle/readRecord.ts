import { relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { describeProblems } from "../../domain/files/decode.js"
import type { Project } from "../../domain/Project.js"
import { InvalidFile } from "../../domain/Refusal.js"
import { readOptional } from "../files.js"

/** One of the loop's JSON files, with any keys that the schema does not know. Nothing when it is missing or blank. */
export const readRecord = Effect.fnUntraced(function* <A, I>(
  project: Project,
  path: string,
  schema: Schema.Schema<A, I>,
) {
  const text = yield* readOptional(path)
  if (!text?.trim()) return undefined
  return yield* Schema.decode(Schema.parseJson(schema), { onExcessProperty: "preserve" })(text).pipe(
    Effect.mapError(
      (error) => new InvalidFile({ file: relative(project.root, path), problems: describeProblems(error) }),
    ),
  )
})
