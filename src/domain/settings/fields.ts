import * as Schema from "effect/Schema"

/** A key that may be left out or left empty. */
export const setting = <A, I>(schema: Schema.Schema<A, I>, fallback: NoInfer<A>, description: string) =>
  Schema.optionalWith(schema, { default: () => fallback, nullable: true }).annotations({ description })

/** A group of settings that may be left out or left empty. */
export const section = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(schema, { default: () => Schema.decodeUnknownSync(schema)({}), nullable: true })

export const wholeNumber = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  Schema.Int.pipe(Schema.between(least, most))

export const Share = Schema.Number.pipe(Schema.between(0, 1))
