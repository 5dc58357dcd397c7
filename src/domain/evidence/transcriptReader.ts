import { resolve } from "node:path"
import { fieldsIn, textIn } from "../agent/fields.js"
import { parseRecord } from "../files/jsonLines.js"
import { readClaudeRecord } from "./claudeRecords.js"
import { codexReader } from "./codexRecords.js"
import type { SessionEvent, Skipped } from "./Session.js"

/** What the records so far have told about their session. */
export interface Heading {
  readonly agent: "claude" | "codex"
  readonly id: string
  readonly cwd: string
  readonly sidechain: boolean
}

const [TOOL_RESULT, FAILED] = [Buffer.from('"type":"tool_result"'), Buffer.from('"is_error":')]

/**
 * Whether a line is a long record of a tool call that succeeded, told without parsing it. These are most of a
 * transcript's bytes. Quotes within JSON strings are escaped, so a tool's output cannot imitate the marks.
 */
export const isLongSuccess = (line: Buffer): boolean => {
  if (line.length < 1024 || line.at(-1) !== "}".charCodeAt(0) || !line.includes(TOOL_RESULT)) return false
  for (let at = line.indexOf(FAILED); at !== -1; at = line.indexOf(FAILED, at + 1))
    if (!line.toString("latin1", at, at + 16).endsWith("false")) return false
  return true
}

/** Turns the lines of one transcript, of either agent, into events. `null` stands for a line too long to read. */
export const transcriptReader = (visit: (event: SessionEvent) => void) => {
  const skipped: { -readonly [Key in keyof Skipped]: Skipped[Key] } = {
    unknown: 0,
    malformed: 0,
    firstMalformedLine: null,
  }
  const readCodexRecord = codexReader()
  let heading: Heading | undefined
  let line = 0
  let cwd = ""
  let typed = true

  const read = (text: string | null): void => {
    line += 1
    const content = text?.trim()
    if (content === "") return
    const record = content === undefined ? undefined : parseRecord(content)
    if (record === undefined) {
      skipped.malformed += 1
      skipped.firstMalformedLine ??= line
      return
    }
    const payload = fieldsIn(record.payload)
    if (record.type === "session_meta") {
      const { subagent } = fieldsIn(payload.source)
      const parent = fieldsIn(fieldsIn(subagent).thread_spawn).parent_thread_id
      typed = payload.source !== "exec"
      cwd = textIn(payload.cwd)
      heading ??= { agent: "codex", id: textIn(parent ?? payload.id), cwd, sidechain: subagent !== undefined }
    } else if (typeof record.cwd === "string") {
      cwd = record.cwd
      heading ??= { agent: "claude", id: textIn(record.sessionId), cwd, sidechain: record.isSidechain === true }
    }
    const isCodex = record.payload !== undefined
    const happenings = isCodex ? readCodexRecord(record, typed) : readClaudeRecord(record)
    if (happenings === undefined) return void (skipped.unknown += 1)
    const at = Date.parse(textIn(record.timestamp)) || null
    const sidechain = isCodex ? heading?.sidechain === true : record.isSidechain === true
    for (const happening of happenings) {
      if (sidechain && happening._tag === "Prompt") continue
      const workdir = happening._tag === "ToolCall" && happening.workdir
      visit({ line, at, cwd: workdir ? resolve("/", cwd, workdir) : cwd, sidechain, ...happening })
    }
  }

  return { read, heading: () => heading, skipped: (): Skipped => ({ ...skipped }) }
}

/** The events of a transcript that is already in memory. */
export const parseTranscript = (text: string) => {
  const events: Array<SessionEvent> = []
  const reader = transcriptReader((event) => events.push(event))
  text.split("\n").forEach((line) => reader.read(line))
  return { heading: reader.heading(), events, skipped: reader.skipped() }
}
