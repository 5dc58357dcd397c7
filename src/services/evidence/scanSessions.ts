import * as Effect from "effect/Effect"
import type { Session, SessionEvent } from "../../domain/evidence/Session.js"
import { count } from "../../domain/wording.js"
import { type ScanOptions, scanTranscript } from "./readTranscript.js"

export interface SessionVisitor {
  readonly visit: (event: SessionEvent) => void
  readonly close: () => void
}

/** Streams transcripts one after the other, and says what it had to skip. */
export const scanSessions = Effect.fn("scanSessions")(function* (
  sessions: ReadonlyArray<Session>,
  open: (session: Session) => SessionVisitor,
  options?: ScanOptions,
) {
  const records = { unknown: 0, malformed: 0 }
  const problems: Array<string> = []
  for (const session of sessions) {
    const { visit, close } = open(session)
    yield* Effect.match(scanTranscript(session.file, visit, options), {
      onFailure: () => problems.push(`${session.file}: skipped, since it could not be read`),
      onSuccess: ({ skipped: { unknown, malformed, firstMalformedLine } }) => {
        records.unknown += unknown
        records.malformed += malformed
        if (malformed > 0)
          problems.push(
            `${session.file}: skipped ${count(malformed, "malformed record")}, from line ${firstMalformedLine}`,
          )
      },
    })
    close()
  }
  return { skipped_records: records, problems }
})
