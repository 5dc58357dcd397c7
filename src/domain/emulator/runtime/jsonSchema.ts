import { Ajv2020 } from "ajv/dist/2020.js"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"

type Check = (value: unknown) => string | undefined

let ajv: Ajv2020 | undefined
const compiled = new Map<string, Either.Either<Check, string>>()

/** A test that gives the first fault of a value, or why the schema is no JSON Schema. */
export const compileSchema = (schema: unknown): Either.Either<Check, string> => {
  const key = JSON.stringify(schema)
  const known = compiled.get(key)
  if (known) return known
  const made = Either.try({
    try: (): Check => {
      const validator = (ajv ??= new Ajv2020({
        strictTypes: false,
        strictTuples: false,
        validateFormats: false,
        addUsedSchema: false,
      }))
      const validate = validator.compile(
        Predicate.isRecord(schema) ? { ...schema, $schema: undefined } : (schema as boolean),
      )
      return (value) => (validate(value) ? undefined : validator.errorsText(validate.errors, { dataVar: "value" }))
    },
    catch: (error) => (error as Error).message,
  })
  compiled.set(key, made)
  return made
}

/** A schema given as a bare label, such as `decision`, constrains nothing. */
export const isSchema = (schema: unknown): boolean => schema !== undefined && typeof schema !== "string"

export const schemaFault = (schema: unknown, value: unknown): string | undefined =>
  isSchema(schema) ? Either.merge(Either.map(compileSchema(schema), (check) => check(value))) : undefined
