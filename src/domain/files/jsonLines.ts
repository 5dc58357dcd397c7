import * as Predicate from "effect/Predicate"

/** The object on one line of a JSON-lines file, or nothing when the line holds anything else. */
export const parseRecord = (line: string): Record<string, unknown> | undefined => {
  try {
    const value: unknown = JSON.parse(line)
    return Predicate.isRecord(value) ? value : undefined
  } catch {
    return undefined
  }
}
