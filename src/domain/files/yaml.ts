import * as Either from "effect/Either"
import type * as Schema from "effect/Schema"
import { parse } from "yaml"
import { InvalidFile } from "../Refusal.js"
import { decodeStrictly } from "./decode.js"

/** One document without repeated keys. An empty file is an empty mapping. */
export const parseYaml = (file: string, text: string): Either.Either<unknown, InvalidFile> =>
  Either.try({
    try: (): unknown => parse(text, { logLevel: "error" }) ?? {},
    catch: (error) => new InvalidFile({ file, problems: [(error as Error).message.replace(/:?\n[^]*/, "")] }),
  })

export const decodeYaml = <A, I>(
  schema: Schema.Schema<A, I>,
  file: string,
  text: string,
): Either.Either<A, InvalidFile> =>
  Either.flatMap(parseYaml(file, text), (value) => decodeStrictly(schema, file, value))
