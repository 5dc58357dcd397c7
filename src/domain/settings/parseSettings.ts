import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import type * as AST from "effect/SchemaAST"
import { decodeStrictly } from "../files/decode.js"
import { parseYaml } from "../files/yaml.js"
import type { InvalidFile } from "../Refusal.js"
import { parseSwitch } from "../files/parseSwitch.js"
import { Settings } from "./Settings.js"

/** The forms in which a value may be written. */
const formsOf = (ast: AST.AST): ReadonlyArray<AST.AST> => {
  if (ast._tag === "Union") return ast.types.flatMap(formsOf)
  return ast._tag === "Refinement" || ast._tag === "Transformation" ? formsOf(ast.from) : [ast]
}

const readAs = (form: AST.AST, text: string): unknown => {
  if (form._tag === "NumberKeyword") return /^[+-]?\d*\.?\d+$/.test(text) ? Number(text) : undefined
  if (form._tag === "BooleanKeyword") return parseSwitch(text)
  return form._tag === "Literal" && String(form.literal).toLowerCase() === text.toLowerCase() ? form.literal : undefined
}

/** Reads `"3"` as a number, `yes` as true and `Auto` as `auto`, wherever the setting can mean nothing else. */
const asMeant = (ast: AST.AST, value: unknown): unknown => {
  const forms = formsOf(ast)
  if (typeof value === "string") {
    if (forms.some(({ _tag }) => _tag === "StringKeyword")) return value
    return forms.map((form) => readAs(form, value.trim())).find(Predicate.isNotNullable) ?? value
  }
  const element = forms.find((form) => form._tag === "TupleType")?.rest[0]?.type
  if (Array.isArray(value)) return element === undefined ? value : value.map((each) => asMeant(element, each))
  if (!Predicate.isRecord(value)) return value
  const fields = forms.find((form) => form._tag === "TypeLiteral")?.propertySignatures ?? []
  return Record.map(value, (inner, key) => {
    const field = fields.find(({ name }) => name === key)
    return field === undefined ? inner : asMeant(field.type, inner)
  })
}

export const parseSettings = (file: string, text: string): Either.Either<Settings, InvalidFile> =>
  Either.flatMap(parseYaml(file, text), (written) => decodeStrictly(Settings, file, asMeant(Settings.ast, written)))
