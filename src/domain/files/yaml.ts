import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import { loadAll } from "js-yaml"
import { InvalidFile } from "../Refusal.js"
import { decodeStrictly } from "./decode.js"
import { syntaxProblem } from "./syntaxProblem.js"

/** Aliases of aliases multiply, so a short file could otherwise stand for an enormous value. */
const MAX_ALIASES = 40

/** One document without repeated keys. An empty file is an empty mapping. */
export const parseYaml = (file: string, text: string): Either.Either<unknown, InvalidFile> =>
  Either.try({
    // js-yaml reads several times faster than the yaml package, which is kept for edits that preserve comments.
    try: () => loadAll(text, { maxAliases: MAX_ALIASES }),
    catch: (error) =>
      syntaxProblem(
        text,
        (error as Error).message.replace(/\n[^]*/, "").replace(/ \((\d+):(\d+)\)$/, " at line $1, column $2"),
      ),
  }).pipe(
    Either.filterOrLeft(
      (documents) => documents.slice(1).every((document) => document === null),
      () => "holds several YAML documents; remove the `---` between them",
    ),
    Either.mapBoth({
      onLeft: (problem) => new InvalidFile({ file, problems: [problem] }),
      onRight: ([document]): unknown => document ?? {},
    }),
  )

export const decodeYaml = <A, I>(
  schema: Schema.Schema<A, I>,
  file: string,
  text: string,
): Either.Either<A, InvalidFile> =>
  Either.flatMap(parseYaml(file, text), (value) => decodeStrictly(schema, file, value))
