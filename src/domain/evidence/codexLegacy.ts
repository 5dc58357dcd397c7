// Codex has two histories. The legacy one, which old sessions keep, records events and raw calls in place of items.
import { type Fields, proseIn, textIn } from "../agent/fields.js"
import { parseRecord } from "../files/jsonLines.js"

const itemOfEvent = (event: Fields): Fields | undefined => {
  switch (event.type) {
    case "user_message":
      return { type: "UserMessage", content: event.message }
    case "agent_message":
      return { type: "AgentMessage", content: event.message }
    case "patch_apply_end":
      return { ...event, type: "FileChange", id: event.call_id, status: event.success ? "completed" : "failed" }
    default:
      return undefined
  }
}

/** Gives a function from the records of one transcript, in order, to the items that the newer history would hold. */
export const legacyItems = () => {
  let isLegacy = false
  const byCall = new Map<unknown, Fields>()
  /** A slow command ends in the answer to a later call, which names its session. */
  const bySession = new Map<string, Fields>()

  const called = ({ name, call_id, arguments: text }: Fields): void => {
    const { cmd, command, session_id, workdir } = parseRecord(textIn(text)) ?? {}
    const item = /^(exec|shell)_command$/.test(textIn(name))
      ? { type: "CommandExecution", id: call_id, command: ["sh", "-c", cmd ?? command], cwd: workdir }
      : name === "write_stdin" && bySession.get(JSON.stringify(session_id))
    if (item) byCall.set(call_id, item)
  }

  const answered = ({ call_id, output }: Fields): Fields | undefined => {
    const begun = byCall.get(call_id)
    if (begun === undefined) return undefined
    byCall.delete(call_id)
    const [, head = "", printed = ""] = /^([^]*?)\nOutput:\n?([^]*)/.exec(proseIn(output)) ?? []
    const item = { ...begun, aggregated_output: textIn(begun.aggregated_output) + printed }
    const session = /^Process running with session ID (\d+)/m.exec(head)?.[1]
    if (session !== undefined) return void bySession.set(session, item)
    const code = /^(?:Process exited with code|Exit code:) (-?\d+)/m.exec(head)?.[1]
    return code === undefined ? undefined : { ...item, status: "completed", exit_code: Number(code) }
  }

  return (type: unknown, payload: Fields): Fields | undefined => {
    if (type === "session_meta") isLegacy = (payload.history_mode ?? "legacy") === "legacy"
    if (type === "event_msg") return itemOfEvent(payload)
    // Both histories hold the raw calls.
    if (!isLegacy || type !== "response_item") return undefined
    if (payload.type === "function_call") called(payload)
    return payload.type === "function_call_output" ? answered(payload) : undefined
  }
}
