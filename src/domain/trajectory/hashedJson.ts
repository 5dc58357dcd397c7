import * as Predicate from "effect/Predicate"
import { sha256 } from "../files/digest.js"

export const asDigest = (hex: string): string => `sha256:${hex}`

export const digestOf = (content: string | Uint8Array): string => asDigest(sha256(content))

const compact = (value: unknown): string => {
  if (typeof value === "bigint") return String(value)
  if (Array.isArray(value)) return `[${value.map(compact).join(",")}]`
  if (!Predicate.isRecord(value)) return JSON.stringify(value)
  const entries: ReadonlyArray<[unknown, unknown]> = value instanceof Map ? [...value] : Object.entries(value)
  const fields = entries.filter(([, field]) => field !== undefined)
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${compact(field)}`).join(",")}}`
}

/** The JSON that digests cover: compact, keys as given, 64-bit integers exact, and safe inside HTML. */
export const hashedJson = (value: unknown): string =>
  compact(value).replace(/[<>&\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`)

export const digestJson = (value: unknown): string => digestOf(hashedJson(value))
