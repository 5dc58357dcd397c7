import { fileURLToPath } from "node:url"
import * as Either from "effect/Either"
import { skillsNamedIn, skillsReadBy } from "../agent/codexStream.js"
import { type Fields, fieldsIn, namesIn, proseIn, recordsIn, textIn } from "../agent/fields.js"
import { legacyItems } from "./codexLegacy.js"
import { type FileEdit, type Happening, toolCall } from "./Session.js"

const editsOf = (path: string, change: Fields): ReadonlyArray<FileEdit> => {
  if (change.type === "add") return [{ _tag: "Write", path, content: textIn(change.content) }]
  if (change.type === "delete") return [{ _tag: "Delete", path }]
  const patch: FileEdit = { _tag: "Patch", path, hunks: textIn(change.unified_diff) }
  return change.move_path ? [patch, { _tag: "Move", path, to: textIn(change.move_path) }] : [patch]
}

/** Codex names a command's folder beside it, as a path or a file URL, where other agents write `cd`. */
const folderIn = (cwd: unknown): string =>
  Either.getOrElse(
    Either.try(() => fileURLToPath(textIn(cwd))),
    () => textIn(cwd),
  )

const fromItem = (item: Fields, typed: boolean): ReadonlyArray<Happening> | undefined => {
  const id = textIn(item.id)
  const result = (output: unknown): Happening => ({
    _tag: "ToolResult",
    id,
    output: textIn(output),
    failed: item.status !== "completed" || (item.exit_code ?? 0) !== 0,
  })
  switch (item.type) {
    case "UserMessage": {
      const text = proseIn(item.content)
      const named = skillsNamedIn(text).map((name): Happening => ({ _tag: "Command", name, text: "" }))
      return [{ _tag: "Prompt", text, typed }, ...named]
    }
    case "AgentMessage":
      return [{ _tag: "Reply", text: proseIn(item.content) }]
    case "CommandExecution": {
      const argv = namesIn(item.command)
      const command = /^-l?c$/.test(argv[1] ?? "") ? (argv[2] ?? "") : argv.join(" ")
      const paths = recordsIn(item.parsed_cmd).flatMap((part) => (part.type === "read" ? [textIn(part.path)] : []))
      const input = { command, cwd: item.cwd }
      const call = toolCall({
        id,
        name: "exec_command",
        input,
        command,
        paths,
        skills: skillsReadBy(command),
        workdir: folderIn(item.cwd),
      })
      return [call, result(item.aggregated_output)]
    }
    case "FileChange": {
      const changes = fieldsIn(item.changes)
      const edits = Object.entries(changes).flatMap(([path, change]) => editsOf(path, fieldsIn(change)))
      const call = toolCall({ id, name: "apply_patch", input: { changes }, paths: Object.keys(changes), edits })
      return [call, result(item.stdout)]
    }
    default:
      return undefined
  }
}

/** Gives a function that tells what each record of one Codex transcript says; nothing for a kind that we do not read. */
export const codexReader = () => {
  const legacyItem = legacyItems()
  return (record: Fields, typed: boolean): ReadonlyArray<Happening> | undefined => {
    const payload = fieldsIn(record.payload)
    const item = legacyItem(record.type, payload)
    if (item !== undefined) return fromItem(item, typed)
    if (record.type === "session_meta") {
      const { commit_hash, branch } = fieldsIn(payload.git)
      return commit_hash ? [{ _tag: "Checkout", commit: textIn(commit_hash), branch: textIn(branch) || null }] : []
    }
    if (record.type !== "event_msg") return undefined
    if (payload.type === "turn_aborted") return [{ _tag: "Interruption" }]
    return payload.type === "item_completed" ? fromItem(fieldsIn(payload.item), typed) : undefined
  }
}
