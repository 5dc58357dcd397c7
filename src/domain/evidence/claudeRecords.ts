import { type Fields, fieldsIn, proseIn, recordsIn, textIn } from "../agent/fields.js"
import { type FileEdit, type Happening, toolCall } from "./Session.js"

const editsOf = (tool: string, input: Fields): ReadonlyArray<FileEdit> => {
  const path = textIn(input.file_path)
  if (tool === "Write") return [{ _tag: "Write", path, content: textIn(input.content) }]
  return (tool === "Edit" ? [input] : tool === "MultiEdit" ? recordsIn(input.edits) : []).map((edit) => ({
    _tag: "Replace",
    path,
    from: textIn(edit.old_string),
    to: textIn(edit.new_string),
    everywhere: edit.replace_all === true,
  }))
}

const fromAssistant = (block: Fields): ReadonlyArray<Happening> => {
  if (block.type === "text") return [{ _tag: "Reply", text: textIn(block.text) }]
  if (block.type !== "tool_use") return []
  const name = textIn(block.name)
  const input = fieldsIn(block.input)
  return [
    toolCall({
      id: textIn(block.id),
      name,
      input,
      command: name === "Bash" ? textIn(input.command) : null,
      paths: [textIn(input.file_path ?? input.notebook_path)].filter(Boolean),
      edits: editsOf(name, input),
      skills: name === "Skill" ? [textIn(input.skill).replace(/^\//, "")] : [],
    }),
  ]
}

const between = (text: string, tag: string): string | undefined => {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)]
  return start === -1 || end < start ? undefined : text.slice(start + tag.length + 2, end)
}

const INJECTED = /^\s*<(bash-(input|stdout|stderr)|local-command-\w+|system-reminder|task-notification|ide_\w+)>/

const fromPerson = (content: unknown, typed: boolean): ReadonlyArray<Happening> => {
  const text = (typeof content === "string" ? [content] : recordsIn(content).map((block) => textIn(block.text)))
    .filter((part) => part.trim() !== "" && !INJECTED.test(part))
    .join("\n")
  if (text === "") return []
  if (text.startsWith("[Request interrupted by user")) return [{ _tag: "Interruption" }]
  const name = text.startsWith("<command-") ? between(text, "command-name") : undefined
  return name === undefined
    ? [{ _tag: "Prompt", text, typed }]
    : [{ _tag: "Command", name: name.replace(/^\//, ""), text: between(text, "command-args") ?? "" }]
}

/** A refused tool call carries what the person typed in its result. */
const fromResult = (block: Fields): ReadonlyArray<Happening> => {
  const output = proseIn(block.content)
  const failed = block.is_error === true
  const result: Happening = { _tag: "ToolResult", id: textIn(block.tool_use_id), output, failed }
  if (!failed || !output.startsWith("The user doesn't want to proceed")) return [result]
  return [result, { _tag: "Interruption" }, ...fromPerson(/the user said:\n([^]*)/.exec(output)?.[1], true)]
}

const isHuman = (record: Fields): boolean => (fieldsIn(record.origin).kind ?? "human") === "human"

const fromUser = (record: Fields): ReadonlyArray<Happening> => {
  const { content } = fieldsIn(record.message)
  const results = recordsIn(content).filter((block) => block.type === "tool_result")
  if (results.length > 0) return results.flatMap(fromResult)
  // A subagent's prompt is its parent's writing.
  const injected = record.isMeta || record.isCompactSummary || record.isSidechain || record.promptSource === "system"
  if (injected || !isHuman(record)) return []
  return fromPerson(content, record.promptSource !== "sdk" && !textIn(record.entrypoint).startsWith("sdk"))
}

const fromAttachment = (attachment: Fields, record: Fields): ReadonlyArray<Happening> | undefined => {
  switch (attachment.type) {
    case "instructions":
      return recordsIn(attachment.files).map((file) => ({ _tag: "Loaded", path: textIn(file.path) }))
    case "nested_memory":
      return [{ _tag: "Loaded", path: textIn(attachment.path) }]
    case "queued_command":
      return attachment.commandMode === "prompt" && isHuman(attachment) ? fromPerson(attachment.prompt, true) : []
    case "session_context": {
      const commit = /^Recent commits:\n([0-9a-f]{4,64}) /m.exec(textIn(fieldsIn(attachment.context).gitStatus))?.[1]
      return commit === undefined ? [] : [{ _tag: "Checkout", commit, branch: textIn(record.gitBranch) || null }]
    }
    default:
      return undefined
  }
}

/** What a record of a Claude Code transcript says; nothing when its kind is not one that we read. */
export const readClaudeRecord = (record: Fields): ReadonlyArray<Happening> | undefined => {
  switch (record.type) {
    case "user":
      return fromUser(record)
    case "assistant":
      return record.isApiErrorMessage ? [] : recordsIn(fieldsIn(record.message).content).flatMap(fromAssistant)
    case "attachment":
      return fromAttachment(fieldsIn(record.attachment), record)
    default:
      return undefined
  }
}
