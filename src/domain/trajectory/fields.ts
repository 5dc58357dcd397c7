import { posix } from "node:path"
import type * as Array from "effect/Array"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { DURATION, formatDuration, millisOf, parseDuration } from "./duration.js"

const matching = (pattern: RegExp, message: string) =>
  Schema.String.pipe(
    Schema.filter((text) => pattern.test(text) || message, { jsonSchema: { pattern: pattern.source } }),
  )

export const oneOf = <const A extends Array.NonEmptyReadonlyArray<string>>(...choices: A) =>
  Schema.Literal(...choices).annotations({
    message: () => ({ message: `must be one of ${choices.join(", ")}`, override: true }),
  })

export const Id = matching(
  /^[a-z][a-z0-9_-]{0,127}$/,
  "must start with a lowercase letter, and hold at most 128 of a-z, 0-9, _ and -",
)

export const Digest = matching(/^sha256:[0-9a-f]{64}$/, "must be sha256: and 64 lowercase hex digits")

export const NotBlank = matching(/\S/, "must not be blank")

export const atMostBytes = (most: number) => (schema: Schema.Schema<string>) =>
  schema.pipe(
    Schema.filter((text) => Buffer.byteLength(text) <= most || `must be at most ${most} bytes`, {
      jsonSchema: { maxLength: most },
    }),
  )

export const isRelativePath = (path: string): boolean =>
  !path.includes("\0") && path.split("/").every((name) => name !== "" && name !== "." && name !== "..")

export const RelativePath = Schema.String.pipe(
  Schema.filter(
    (path) => isRelativePath(path) || "must be a relative path without a trailing slash, or an empty, . or .. part",
    { jsonSchema: { minLength: 1 } },
  ),
)

export const isCleanAbsolute = (path: string): boolean => posix.isAbsolute(path) && isRelativePath(path.slice(1))

export const AbsolutePath = Schema.String.pipe(
  Schema.filter((path) => isCleanAbsolute(path) || "must be an absolute path without an empty, . or .. part", {
    jsonSchema: { pattern: "^/" },
  }),
)

export const whole = (least: number, most: number) =>
  Schema.Number.pipe(
    Schema.filter(
      (value) =>
        (Number.isInteger(value) && value >= least && value <= most) ||
        `must be a whole number from ${least} to ${most}`,
      { jsonSchema: { type: "integer", minimum: least, maximum: most } },
    ),
  )

export const repeated = (keys: ReadonlyArray<string>): string | undefined => {
  const seen = new Set<string>()
  return keys.find((key) => seen.size === seen.add(key).size)
}

/** A list of bounded length. With `keyOf`, no two items may share a key. */
export const listOf = <A, I>(item: Schema.Schema<A, I>, least: number, most: number, keyOf?: (item: A) => string) =>
  Schema.Array(item).pipe(
    Schema.filter(
      (items) => {
        if (items.length < least || items.length > most)
          return most === Infinity ? "must not be empty" : `must have ${least} to ${most} entries`
        const twice = keyOf && repeated(items.map(keyOf))
        return twice === undefined || `names ${twice} twice`
      },
      { jsonSchema: { minItems: least, ...(most < Infinity && { maxItems: most }) } },
    ),
  )

export const Argv = listOf(
  matching(/^[^\0]*$/, "must not hold a NUL").pipe(atMostBytes(4096)), // oxlint-disable-line no-control-regex
  1,
  64,
).pipe(Schema.filter(([program = ""]) => program.trim() !== "" || "must start with a program", { jsonSchema: {} }))

const DAY_MS = 86_400_000

/** Decodes to its normal spelling. */
export const Duration = Schema.transform(
  matching(DURATION, "must be a duration with units, such as 90s, 20m or 1h30m").pipe(
    Schema.filter((text) => (millisOf(text) > 0 && millisOf(text) <= DAY_MS) || "must be above 0 and at most 24h", {
      jsonSchema: {},
    }),
  ),
  Schema.String,
  { decode: (text) => formatDuration(Option.getOrThrow(parseDuration(text))), encode: (text) => text },
)
