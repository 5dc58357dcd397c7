import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

// `Schema.optionalWith` checks a decoded value again at every level above it, which triples the cost of a chart.
const decoded = <A>(): Schema.Schema<A> => Schema.Any

/** A key that may be left out or left empty. */
export const orElse = <A, I>(schema: Schema.Schema<A, I>, fallback: NoInfer<A>) =>
  Schema.optionalToRequired(Schema.NullOr(schema), decoded<A>(), {
    decode: (written) => Option.getOrNull(written) ?? fallback,
    encode: Option.some,
  })

export const maybe = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalToOptional(Schema.NullOr(schema), decoded<A | undefined>(), {
    decode: Option.filter((written) => written !== null),
    encode: Option.filter((value) => value !== undefined),
  })

/** A group of keys that may be left out or left empty. */
export const section = <A, I>(schema: Schema.Schema<A, I>) => orElse(schema, Schema.decodeUnknownSync(schema)({}))

export const list = <A, I>(item: Schema.Schema<A, I>) => orElse(Schema.Array(item), [])

export const mapOf = <A, I>(value: Schema.Schema<A, I>) => orElse(Schema.Record({ key: Schema.String, value }), {})

/** One of these words; the first when left out. */
export const oneOf = <const A extends readonly [string, ...Array<string>]>(...words: A) =>
  orElse<A[number], A[number]>(Schema.Literal(...words), words[0])

/** A rule that the format states and that cannot be switched. */
export const fixed = <const A extends string | boolean>(value: A) => orElse<A, A>(Schema.Literal(value), value)

export const text = orElse(Schema.String, "")
export const texts = list(Schema.String)

/** Ids name files and folders. */
export const Id = Schema.String.pipe(
  Schema.pattern(/^[A-Za-z0-9][\w.-]{0,99}$/, {
    message: () => "expected up to 100 letters, digits, dots, dashes and underscores",
  }),
)

/** Left out until `seal` writes it. */
export const digest = maybe(Schema.String)

export const Role = Schema.Literal("source", "actor", "world", "reset", "fixture", "tool", "evaluator")
export type Role = typeof Role.Type

export const assets = list(Schema.Struct({ ref: Schema.String, sha256: digest, role: Role }))

export const Partition = Schema.Literal("discovery", "development", "holdout")
export type Partition = typeof Partition.Type

export const ChartKind = Schema.Literal("normative_decision", "executable_episode", "observational")
export type ChartKind = typeof ChartKind.Type

/** A line of the source session: `12` or `line:12`. */
export const EventRef = Schema.Union(
  Schema.NonNegativeInt,
  Schema.transform(Schema.String.pipe(Schema.pattern(/^line:\d+$/)), Schema.Number, {
    decode: (ref) => Number(ref.slice(5)),
    encode: (line) => `line:${line}`,
  }),
).annotations({ message: () => ({ message: "expected a line of the session, such as 12 or line:12", override: true }) })

export const Seconds = Schema.Number.pipe(Schema.positive(), Schema.lessThanOrEqualTo(86_400))

/** Any JSON value. Effect's own JSON Schema for it has an `$id`, which validators refuse to meet twice. */
export const Anything = Schema.Unknown.annotations({
  jsonSchema: { type: ["object", "array", "string", "number", "boolean", "null"] },
})
