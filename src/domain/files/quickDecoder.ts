// Schema builds an Either for each field and an issue for each union member that it tries, which shows in a year of
// rows. This reads the same schema, and leaves to Schema whatever is not plain JSON.
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"

const MISFIT = Symbol("misfit")
type Decode = (input: unknown) => unknown

const bySchema = (ast: AST.AST): Decode => {
  const decode = Schema.decodeUnknownOption(Schema.make(ast))
  return (input) => Option.getOrElse(decode(input), () => MISFIT)
}

const listOf =
  (element: Decode): Decode =>
  (input) => {
    if (!Array.isArray(input)) return MISFIT
    const output = input.map(element)
    return output.includes(MISFIT) ? MISFIT : output
  }

const recordOf =
  (value: Decode, otherwise: Decode): Decode =>
  (input) => {
    if (!Predicate.isRecord(input) || Object.hasOwn(input, "__proto__")) return otherwise(input)
    const output: Record<string, unknown> = {}
    for (const key of Object.keys(input)) if ((output[key] = value(input[key])) === MISFIT) return MISFIT
    return output
  }

/** `changes` fill in the defaults. The fields come out in the order of `to`, as they do from Schema. */
const structOf = (
  from: AST.TypeLiteral,
  to: AST.TypeLiteral,
  changes: ReadonlyArray<AST.PropertySignatureTransformation>,
): Decode | undefined => {
  const fields = to.propertySignatures.flatMap(({ name }) =>
    from.propertySignatures
      .filter((field) => field.name === name)
      .map(({ isOptional, type }) => ({
        name,
        isOptional,
        decode: compile(type),
        change: changes.find((change) => change.from === name && change.to === name)?.decode,
      })),
  )
  const isPlain =
    fields.length > 0 &&
    !fields.some(({ name }) => name in Object.prototype) &&
    [from, to].every((side) => side.indexSignatures.length === 0 && side.propertySignatures.length === fields.length) &&
    changes.every((change) => change.from === change.to)
  if (!isPlain) return undefined
  return (input) => {
    if (!Predicate.isRecord(input)) return MISFIT
    const output: Record<PropertyKey, unknown> = {}
    for (let index = 0; index < fields.length; index++) {
      const { name, isOptional, decode, change } = fields[index] as (typeof fields)[number]
      const given = input[name as string]
      const present = given !== undefined || !isOptional || name in input
      const value = present ? decode(given) : undefined
      if (value === MISFIT) return MISFIT
      if (change === undefined) {
        if (present) output[name] = value
      } else {
        const changed = change(present ? Option.some(value) : Option.none())
        if (changed._tag === "Some") output[name] = changed.value
      }
    }
    return output
  }
}

const isStructured = ({ _tag }: AST.AST) => !/Keyword$|^Literal$/.test(_tag)

const compileIfPlain = (ast: AST.AST): Decode | undefined => {
  switch (ast._tag) {
    case "StringKeyword":
      return (input) => (typeof input === "string" ? input : MISFIT)
    case "NumberKeyword":
      return (input) => (typeof input === "number" ? input : MISFIT)
    case "BooleanKeyword":
      return (input) => (typeof input === "boolean" ? input : MISFIT)
    case "UndefinedKeyword":
      return (input) => (input === undefined ? input : MISFIT)
    case "Literal":
      return (input) => (input === ast.literal ? input : MISFIT)
    case "Union": {
      // Schema chooses among several structured members by their tags, not by their order.
      if (ast.types.filter(isStructured).length > 1) return undefined
      return ast.types.map(compile).reduceRight((otherwise, member) => (input) => {
        const output = member(input)
        return output === MISFIT ? otherwise(input) : output
      })
    }
    case "TupleType":
      return ast.elements.length === 0 && ast.rest.length === 1 && ast.rest[0]
        ? listOf(compile(ast.rest[0].type))
        : undefined
    case "TypeLiteral": {
      const [index, ...others] = ast.indexSignatures
      return index?.parameter._tag === "StringKeyword" && others.length + ast.propertySignatures.length === 0
        ? recordOf(compile(index.type), bySchema(ast))
        : structOf(ast, ast, [])
    }
    case "Transformation": {
      const { from, to, transformation } = ast
      return from._tag === "TypeLiteral" &&
        to._tag === "TypeLiteral" &&
        transformation._tag === "TypeLiteralTransformation"
        ? structOf(from, to, transformation.propertySignatureTransformations)
        : undefined
    }
    case "Refinement": {
      const decode = compile(ast.from)
      return (input) => {
        const output = decode(input)
        return output === MISFIT || Option.isSome(ast.filter(output, {}, ast)) ? MISFIT : output
      }
    }
    default:
      return undefined
  }
}

const compiled = new WeakMap<AST.AST, Decode>()

const compile = (ast: AST.AST): Decode => {
  const hasOptions =
    AST.ParseOptionsAnnotationId in ast.annotations || AST.DecodingFallbackAnnotationId in ast.annotations
  const decode = compiled.get(ast) ?? (hasOptions ? undefined : compileIfPlain(ast)) ?? bySchema(ast)
  compiled.set(ast, decode)
  return decode
}

/** What `Schema.decodeUnknownOption` gives for parsed JSON, several times sooner. Nothing when the value does not fit. */
export const quickDecoder =
  <A, I>(schema: Schema.Schema<A, I>) =>
  (input: unknown): A | undefined => {
    const output = (compiled.get(schema.ast) ?? compile(schema.ast))(input)
    return output === MISFIT ? undefined : (output as A)
  }
