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

const NEWLINE = 10
const utf8 = new TextDecoder()

/** The objects on the first and on the last line that is not blank. */
export const outerRecords = (content: Uint8Array) => {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length)
  const lineAt = (start: number, end: number) => utf8.decode(bytes.subarray(start, end)).trim()
  let [first, last] = ["", ""]
  for (let start = 0; first === "" && start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length
    first = lineAt(start, end)
    start = end
  }
  for (let end = bytes.length; last === "" && end > 0;) {
    const start = bytes.lastIndexOf(NEWLINE, end - 1)
    last = lineAt(start + 1, end)
    end = start
  }
  return [parseRecord(first), parseRecord(last)] as const
}
