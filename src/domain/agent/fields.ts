// Agents change their output from one version to the next, so a field of another shape reads as absent.
import * as Predicate from "effect/Predicate"
import { knownTotal } from "../experiment/Log.js"
import { parseRecord } from "../files/jsonLines.js"

export type Fields = Readonly<Record<string, unknown>>

export const fieldsIn = (value: unknown): Fields => (Predicate.isRecord(value) ? value : {})

export const fieldAt = (value: unknown, ...keys: ReadonlyArray<string>): unknown =>
  keys.reduce((inner, key) => fieldsIn(inner)[key], value)

export const recordsIn = (value: unknown): ReadonlyArray<Fields> =>
  Array.isArray(value) ? value.filter(Predicate.isRecord) : []

export const textIn = (value: unknown): string => (typeof value === "string" ? value : "")

export const namesIn = (value: unknown): ReadonlyArray<string> =>
  Array.isArray(value) ? value.filter(Predicate.isString) : []

export const amountIn = (value: unknown): number | null =>
  typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : null

/** Null when none of the values is an amount. */
export const totalOf = (values: ReadonlyArray<unknown>): number | null => knownTotal(values.map(amountIn))

/** A message's words, whether it is a string or a list of blocks. */
export const proseIn = (content: unknown): string =>
  typeof content === "string"
    ? content
    : recordsIn(content)
        .map((block) => textIn(block.text))
        .filter(Boolean)
        .join("\n")

export const parseRecords = (jsonLines: string): ReadonlyArray<Fields> =>
  jsonLines
    .split("\n")
    .filter(Boolean)
    .map(parseRecord)
    .filter((record) => record !== undefined)
