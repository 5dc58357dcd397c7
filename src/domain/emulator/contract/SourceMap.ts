import * as Schema from "effect/Schema"
import { Anything, digest, maybe, orElse, text, texts, section } from "./fields.js"

const Query = Schema.Struct({
  spec_ref: maybe(Schema.String),
  spec_fingerprint: digest,
  result_ref: Schema.String,
  result_fingerprint: digest,
})

/** Ties a session's events to the transcript that they came from. The transcript itself stays outside the atlas. */
export const SourceMap = Schema.Struct({
  seq_version: maybe(Schema.Union(Schema.String, Schema.Number)),
  seq_abi: maybe(Schema.String),
  limitations: texts,
  source: Schema.Struct({ session_id: Schema.String, path: text, path_sha256: digest, root_session_id: text }),
  queries: Schema.Struct({
    events: Query,
    sessions: maybe(Query),
    turns: maybe(Query),
    tools: maybe(Query),
    edges: maybe(Query),
  }),
  exclusions: section(
    Schema.Struct({ current_session: orElse(Anything, true), worker_policy: text, contamination: texts }),
  ),
})
export type SourceMap = typeof SourceMap.Type

export const SourceMapFile = Schema.Struct({ session_source_map: SourceMap })

/** A row of the events query. `line` is its line in the transcript. */
export const SourceEvent = Schema.Struct({
  line: Schema.Number,
  role: Schema.Literal("user", "assistant", "tool_call", "tool_result"),
  text: Schema.String,
  tool: Schema.optional(Schema.String),
})
export type SourceEvent = typeof SourceEvent.Type
