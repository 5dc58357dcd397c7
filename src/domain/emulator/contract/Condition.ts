import { isDeepStrictEqual } from "node:util"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import picomatch from "picomatch"
import { Anything } from "./fields.js"

export const Pointer = Schema.String.pipe(
  Schema.pattern(/^(\/.*)?$/, { message: () => "expected a JSON Pointer, such as /action/tool" }),
)

const Operator = Schema.Literal("eq", "in", "contains", "glob", "regex", "lte", "gte", "exists")

/** The one predicate language: a test of one value, or `all`, `any` or `not` of others. */
export interface Condition {
  readonly path?: string | undefined
  readonly op?: typeof Operator.Type | undefined
  readonly value?: unknown
  readonly all?: ReadonlyArray<Condition> | undefined
  readonly any?: ReadonlyArray<Condition> | undefined
  readonly not?: Condition | undefined
}

const faultOf = ({ path, op, value, all, any, not }: Condition): string | undefined => {
  if (
    [path, all, any, not].filter(Predicate.isNotUndefined).length !== 1 ||
    (path === undefined) !== (op === undefined)
  )
    return "expected exactly one of {path, op, value}, {all}, {any} and {not}"
  switch (op) {
    case "in":
      return Array.isArray(value) ? undefined : "in takes a list"
    case "lte":
    case "gte":
      return typeof value === "number" ? undefined : `${op} takes a number`
    case "glob":
      return typeof value === "string" && value !== "" ? undefined : "glob takes a pattern"
    case "regex":
      return typeof value === "string" && Either.isRight(Either.try(() => new RegExp(value)))
        ? undefined
        : "regex takes a regular expression"
    case "eq":
    case "contains":
      return value === undefined ? `${op} takes a value` : undefined
    default:
      return undefined
  }
}

const Inner = Schema.suspend((): Schema.Schema<Condition> => Condition).annotations({ identifier: "Condition" })

export const Condition: Schema.Schema<Condition> = Schema.Struct({
  path: Schema.optional(Pointer),
  op: Schema.optional(Operator),
  value: Schema.optional(Anything),
  all: Schema.optional(Schema.Array(Inner)),
  any: Schema.optional(Schema.Array(Inner)),
  not: Schema.optional(Inner),
}).pipe(Schema.filter(faultOf))

const keysOf = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"))

const child = (value: unknown, key: string): unknown =>
  Predicate.isObject(value) && Object.hasOwn(value, key) ? (value as Record<string, unknown>)[key] : undefined

export const valueAt = (subject: unknown, pointer: string): unknown => keysOf(pointer).reduce(child, subject)

const replace = (subject: unknown, [key, ...rest]: ReadonlyArray<string>, value: unknown): unknown => {
  if (key === undefined) return value
  const inner = replace(child(subject, key), rest, value)
  if (!Array.isArray(subject)) return { ...(Predicate.isRecord(subject) ? subject : {}), [key]: inner }
  return subject.toSpliced(/^\d+$/.test(key) ? Number(key) : subject.length, 1, inner)
}

/** A copy with one value set. `-` appends to a list. */
export const withValueAt = (subject: unknown, pointer: string, value: unknown): unknown =>
  replace(subject, keysOf(pointer), value)

export const matchesGlob = (path: string, globs: ReadonlyArray<string>): boolean =>
  globs.some((glob) => glob !== "" && picomatch.isMatch(path, glob, { dot: true }))

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value))

/** A missing path is false. `glob` and `regex` hold for a list when they hold for any item. */
export const holds = (condition: Condition, subject: unknown): boolean => {
  if (condition.all) return condition.all.every((inner) => holds(inner, subject))
  if (condition.any) return condition.any.some((inner) => holds(inner, subject))
  if (condition.not) return !holds(condition.not, subject)
  const { op, value } = condition
  const actual = valueAt(subject, condition.path ?? "")
  if (op === "exists") return (actual !== undefined) === (value !== false)
  if (actual === undefined) return false
  switch (op) {
    case "in":
      return (value as ReadonlyArray<unknown>).some((item) => isDeepStrictEqual(item, actual))
    case "contains":
      return Array.isArray(actual)
        ? actual.some((item) => isDeepStrictEqual(item, value))
        : asText(actual).includes(asText(value))
    case "glob":
      return [actual].flat().some((item) => typeof item === "string" && matchesGlob(item, [String(value)]))
    case "regex":
      return [actual].flat().some((item) => new RegExp(String(value)).test(asText(item)))
    case "lte":
      return typeof actual === "number" && actual <= Number(value)
    case "gte":
      return typeof actual === "number" && actual >= Number(value)
    default:
      return isDeepStrictEqual(actual, value)
  }
}

/** Every path that a condition reads. */
export const pathsOf = ({ path, all, any, not }: Condition): ReadonlyArray<string> =>
  path === undefined ? (all ?? any ?? (not ? [not] : [])).flatMap(pathsOf) : [path]
