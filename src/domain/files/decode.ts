import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { InvalidFile } from "../Refusal.js"

const mismatch = /^Expected (.+?), actual (.*)$/s

/** A value that fits none of a union's members fails once for each. */
const allAlternatives = (messages: Arr.NonEmptyReadonlyArray<string>): string => {
  const [, , actual] = mismatch.exec(messages[0]) ?? []
  if (actual === undefined) return messages[0]
  const expected = messages.flatMap((message) => mismatch.exec(message)?.[1] ?? [])
  const plain = expected.map((type) =>
    /^(Struct \(Encoded side\)|\{ readonly .*)$/.test(type)
      ? "keys with values"
      : type.replace(/^ReadonlyArray<.*/, "a list"),
  )
  return `Expected ${Arr.dedupe(plain).join(" or ")}, actual ${actual}`
}

/** One line for each faulty field, led by its dotted path. */
export const describeProblems = (error: ParseResult.ParseError): ReadonlyArray<string> => {
  const issues = ParseResult.ArrayFormatter.formatErrorSync(error).map(({ _tag, path, message }) => ({
    field: path.map(String).join("."),
    message:
      _tag === "Unexpected" ? message.replace("is unexpected, expected:", "unknown key; the keys here are") : message,
  }))
  // That a field could also be left empty is no help, and would print all that it holds.
  const telling = issues.filter(({ message }) => !/^Expected (null|undefined), actual /.test(message))
  return Object.values(Arr.groupBy(telling.length > 0 ? telling : issues, ({ field }) => `.${field}`)).map((group) => {
    const problem = allAlternatives(Arr.map(group, ({ message }) => message))
    return group[0].field === "" ? problem : `${group[0].field}: ${problem}`
  })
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
