import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Caps, evidenceFolder, LOG_FORMAT } from "../../domain/experiment/Log.js"
import type { Evidence, Placement, Result } from "../../domain/experiment/Row.js"
import { Store } from "../ports/Store.js"
import { readLog } from "./readLog.js"

/** Starts a log or continues it, as its only writer. Gives what it already holds. */
export const openLog = Effect.fn("openLog")(function* <R extends Result, I>(
  file: string,
  result: Schema.Schema<R, I>,
  header: Readonly<Record<string, unknown>>,
  caps: Caps,
) {
  const fs = yield* FileSystem
  const store = yield* Store
  yield* store.lock(file, { activity: "this experiment" })
  const earlier = yield* readLog(file, result)
  const append = yield* store.appender(file)
  const encode = Schema.encodeSync(result)

  const event = (name: string, fields: object) =>
    Effect.flatMap(Clock.currentTimeMillis, (now) =>
      append(JSON.stringify({ event: name, t: new Date(now).toISOString(), epoch: Math.floor(now / 1000), ...fields })),
    )

  const keep = Effect.fnUntraced(function* (place: Placement, evidence: Evidence) {
    const files = Object.entries(evidence).filter(([, text]) => text !== "")
    if (files.length === 0) return
    const folder = evidenceFolder(file, place)
    yield* fs.makeDirectory(folder, { recursive: true, mode: 0o700 })
    yield* Effect.forEach(files, ([name, text]) => fs.writeFileString(join(folder, name), text, { mode: 0o600 }), {
      concurrency: "unbounded",
    })
  })

  if (earlier.header === undefined) yield* event("start", { format: LOG_FORMAT, ...header, caps })
  else if (earlier.caps?.rollouts !== caps.rollouts || earlier.caps.usd !== caps.usd) yield* event("resumed", { caps })

  return {
    earlier,
    event,
    /** The row goes first: it is what was paid for, and a full disk may take only one of the two. */
    row: (place: Placement, outcome: R, evidence: Evidence) =>
      Effect.zipRight(append(JSON.stringify({ ...place, ...encode(outcome) })), keep(place, evidence)),
  }
})
