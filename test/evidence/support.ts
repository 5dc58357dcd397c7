import { writeFiles } from "../support/sandbox.js"

// Records in the shape of Claude Code's transcripts.
let calls = 0
export const typed = (content) => ({
  type: "user",
  message: { content },
  origin: { kind: "human" },
  promptSource: "typed",
})
export const said = (text) => ({ type: "assistant", message: { content: [{ type: "text", text }] } })
export const called = (name, input, { output = "", failed = false } = {}) => [
  { type: "assistant", message: { content: [{ type: "tool_use", id: `call-${++calls}`, name, input }] } },
  {
    type: "user",
    message: { content: [{ type: "tool_result", tool_use_id: `call-${calls}`, content: output, is_error: failed }] },
  },
]
export const ran = (command, result) => called("Bash", { command }, result)
export const edited = (file_path, old_string, new_string) => called("Edit", { file_path, old_string, new_string })

export const transcript = (records, { cwd = "/repo", id = "session", at = Date.now() } = {}) =>
  records
    .flat()
    .map((record) =>
      typeof record === "string"
        ? record
        : JSON.stringify({ cwd, sessionId: id, timestamp: new Date(at).toISOString(), ...record }),
    )
    .join("\n") + "\n"

export const writeSession = (box, id, records, options = {}) =>
  writeFiles(box.home, { [`.claude/projects/p/${id}.jsonl`]: transcript(records, { cwd: box.root, id, ...options }) })

export const writeTask = (box, id, { area = "none", prompt = "Fix it.", path = "src/a.js", more = "" } = {}) =>
  box.write({
    [`.evolve/tasks/${id}/task.yaml`]: `id: ${id}\nbase_sha: ${box.git("rev-parse", "HEAD")}\n${more}`,
    [`.evolve/tasks/${id}/prompt.txt`]: prompt,
    [`.evolve/tasks/${id}/check.sh`]: "true\n",
    [`.evolve/tasks/${id}/fix.patch`]: `--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n-a\n+b\n`,
    [`.evolve/tasks/${id}/notes.md`]: `What was wrong.\narea: ${area}\n`,
  })
