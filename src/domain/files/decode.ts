import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { InvalidFile } from "../Refusal.js"

/** One line for each faulty field, led by its dotted path. */
export const describeProblems = (error: ParseResult.ParseError): ReadonlyArray<string> => {
  const problems = new Map<string, string>()
  for (const { _tag, path, message } of ParseResult.ArrayFormatter.formatErrorSync(error)) {
    const field = path.map(String).join(".")
    const problem =
      _tag === "Unexpected" ? message.replace("is unexpected, expected:", "unknown key; the keys here are") : message
    if (!problems.has(field)) problems.set(field, field === "" ? problem : `${field}: ${problem}`)
  }
  return [...problems.values()]
}

/** Decodes what a person wrote. Unknown keys are faults, since a misspelt one would silently take its default. */
export const decodeStrictly = <A, I>(
  schema: Schema.Schema<A, I>,
  file: string,
  value: unknown,
): Either.Either<A, InvalidFile> =>
  Either.mapLeft(
    Schema.decodeUnknownEither(schema, { onExcessProperty: "error", errors: "all" })(value),
    (error) => new InvalidFile({ file, problems: describeProblems(error) }),
  )
