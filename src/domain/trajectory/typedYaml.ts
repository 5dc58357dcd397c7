import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import { isPair, isScalar, parseDocument, visit } from "yaml"
import { decodeStrictly } from "../files/decode.js"
import { InvalidFile } from "../Refusal.js"

const numericKey = /^(schema_version|temperature|seed|context_budget_tokens|max_(tool_calls|trace_bytes|.*_micros))$/

/**
 * One document, in which a field's type decides how its value reads: `build: 1.10` and `[sleep, 5]` are text as
 * typed. A key without a value is left out, and an integer too large for a number stays as its digits.
 */
const parse = (text: string): unknown => {
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { merge: true, logLevel: "error" })
  if (document.errors[0]) throw document.errors[0]
  visit(document, {
    Pair: (_, { value }) => (value === null || (isScalar(value) && value.value === null) ? visit.REMOVE : undefined),
    Scalar: (role, node, ancestors) => {
      if (role === "key") return
      const holder = ancestors.at(-1)
      const typed = typeof node.value === "string" ? node.value : node.source
      const number = /^[+-]?\d+(\.\d+)?$/.test(typed ?? "") ? Number(typed) : node.value
      const exact = typeof number === "number" && (Number.isSafeInteger(number) || !Number.isInteger(number))
      node.value = exact && isPair(holder) && numericKey.test(String(holder.key)) ? number : typed
    },
  })
  return document.toJS() ?? {}
}

export const decodeTypedYaml = <A, I>(
  schema: Schema.Schema<A, I>,
  file: string,
  text: string,
): Either.Either<A, InvalidFile> =>
  Either.try({
    try: () => parse(text),
    catch: (error) =>
      new InvalidFile({ file, problems: [(error as Error).message.replace(/:?\n[^]*|; please.*/g, "")] }),
  }).pipe(Either.flatMap((document) => decodeStrictly(schema, file, document)))
