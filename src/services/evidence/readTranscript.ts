import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { SessionEvent } from "../../domain/evidence/Session.js"
import { isLongSuccess, transcriptReader } from "../../domain/evidence/transcriptReader.js"

const MAX_LINE_BYTES = 16 * 2 ** 20
const NEWLINE = 10

export interface ScanOptions {
  /** Lets the reader leave out the results of tool calls that succeeded, which is much faster. */
  readonly failuresOnly?: boolean | undefined
}

interface Range extends ScanOptions {
  readonly lastBytes?: number
  readonly chunkBytes?: number
  readonly until?: () => boolean
}

/** Up to here, one read of a whole file is quicker than opening it. */
const SMALL_BYTES = 2 ** 18

/** Each call gives the next part of a file, and nothing at its end. A part is valid until the next call. */
const openChunks = Effect.fnUntraced(function* (path: string, { chunkBytes = 2 ** 20, lastBytes = Infinity }: Range) {
  const fs = yield* FileSystem
  const size = Number((yield* fs.stat(path)).size)
  if (size <= Math.min(SMALL_BYTES, lastBytes)) {
    const { buffer, byteOffset, length } = yield* fs.readFile(path)
    const parts = [Buffer.from(buffer, byteOffset, length)]
    return Effect.sync(() => parts.pop())
  }
  const file = yield* fs.open(path)
  if (size > lastBytes) yield* file.seek(size - lastBytes, "start")
  const buffer = Buffer.allocUnsafe(Math.min(size + 1, chunkBytes))
  return Effect.map(
    Effect.suspend(() => file.read(buffer)),
    (length) => (length > 0 ? buffer.subarray(0, Number(length)) : undefined),
  )
})

/** Hands over a file's lines in bounded memory; `null` for one that is too long. */
const scanLines = Effect.fnUntraced(function* (path: string, onLine: (line: string | null) => void, range: Range) {
  const nextChunk = yield* openChunks(path, range)
  let pending: Array<Buffer> = []
  let pendingBytes = 0
  const finishLine = (end: Buffer) => {
    if (pendingBytes + end.length > MAX_LINE_BYTES) onLine(null)
    else {
      const line = pendingBytes === 0 ? end : Buffer.concat([...pending, end])
      onLine(range.failuresOnly && isLongSuccess(line) ? "" : line.toString())
    }
    pending = []
    pendingBytes = 0
  }
  for (let chunk = yield* nextChunk; chunk !== undefined; chunk = yield* nextChunk) {
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      finishLine(chunk.subarray(start, end))
      if (range.until?.()) return
      start = end + 1
    }
    pendingBytes += chunk.length - start
    if (pendingBytes <= MAX_LINE_BYTES) pending.push(Buffer.from(chunk.subarray(start)))
  }
  if (pendingBytes > 0) finishLine(Buffer.alloc(0))
}, Effect.scoped)

/** Streams a Claude Code or Codex transcript through `visit`. */
export const scanTranscript = Effect.fn("scanTranscript")(function* (
  file: string,
  visit: (event: SessionEvent) => void,
  options: ScanOptions = {},
) {
  const reader = transcriptReader(visit)
  yield* scanLines(file, reader.read, options)
  return { heading: reader.heading(), skipped: reader.skipped() }
})

/** All of a transcript's events at once. */
export const readTranscript = Effect.fn("readTranscript")(function* (file: string) {
  const events: Array<SessionEvent> = []
  return { ...(yield* scanTranscript(file, (event) => events.push(event))), events }
})

/** Whose session this is and where it ran, from its first records. */
export const readHeading = Effect.fnUntraced(function* (file: string) {
  const reader = transcriptReader(() => {})
  const isKnown = () => reader.heading() !== undefined
  yield* scanLines(file, reader.read, { chunkBytes: 2 ** 15, until: isKnown })
  return reader.heading()
})

/** The last things that the person said, oldest first and not masked. Only the end of a long transcript is read. */
export const lastPrompts = Effect.fn("lastPrompts")(function* (file: string, count: number) {
  const prompts: Array<string> = []
  const reader = transcriptReader((event) => event._tag === "Prompt" && prompts.push(event.text))
  yield* scanLines(file, reader.read, { lastBytes: 4 * 2 ** 20 })
  return prompts.slice(-count)
})
