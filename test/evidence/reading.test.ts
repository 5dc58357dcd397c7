import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { checkCommandIn } from "../../src/domain/evidence/checkCommand.js"
import { isCorrection } from "../../src/domain/evidence/corrections.js"
import { patched, replay } from "../../src/domain/evidence/replay.js"
import { parseTranscript } from "../../src/domain/evidence/transcriptReader.js"
import { MachineLive } from "../../src/layers/MachineLive.js"
import { lastPrompts, readTranscript } from "../../src/services/evidence/readTranscript.js"
import { scratchFolder, writeFiles } from "../support/sandbox.js"
import { ran, said, transcript, typed } from "./support.js"

describe("a transcript", () => {
  it("is read in Codex's legacy history, whose raw calls the newer one only repeats", () => {
    const event = (type, more) => ({ type: "event_msg", payload: { type, ...more } })
    const call = (call_id, name, input, output) => [
      { type: "response_item", payload: { type: "function_call", call_id, name, arguments: JSON.stringify(input) } },
      { type: "response_item", payload: { type: "function_call_output", call_id, output } },
    ]
    const calls = [
      ...call(
        "1",
        "exec_command",
        { cmd: "npm test", workdir: "api" },
        "Process running with session ID 7\nOutput:\na",
      ),
      ...call("2", "write_stdin", { session_id: 7 }, "Wall time: 1.6 seconds\nProcess exited with code 1\nOutput:\nb"),
      ...call("3", "shell_command", { command: "ls" }, "Exit code: 0\nWall time: 0.1 seconds\nOutput:\nExit code: 1"),
    ]
    const read = (meta, ...records) =>
      parseTranscript(
        [{ type: "session_meta", payload: { cwd: "/repo", ...meta } }, ...records]
          .map((one) => JSON.stringify(one))
          .join("\n"),
      ).events
    const changes = { "/repo/n.txt": { type: "add", content: "n" } }
    const patch = event("patch_apply_end", { call_id: "4", success: true, changes })
    expect(
      read(
        {},
        event("user_message", { message: "Fix it" }),
        ...calls,
        patch,
        event("agent_message", { message: "Done" }),
      ),
    ).toMatchObject([
      { _tag: "Prompt", text: "Fix it" },
      { command: "npm test", cwd: "/repo/api" },
      { output: "ab", failed: true },
      { command: "ls", cwd: "/repo" },
      { failed: false },
      { edits: [{ _tag: "Write", path: "/repo/n.txt", content: "n" }] },
      { failed: false },
      { _tag: "Reply", text: "Done" },
    ])
    expect(read({ history_mode: "paginated" }, ...calls)).toEqual([])
  })

  it("tells a person's words from everything else in a user record", () => {
    const user = (content, more) => ({ type: "user", message: { content }, ...more })
    const refused =
      "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nuse pnpm"
    const { events } = parseTranscript(
      transcript([
        typed([
          { type: "text", text: "<ide_selection>x</ide_selection>" },
          { type: "text", text: "typed" },
        ]),
        user("headless", { promptSource: "sdk" }),
        user("skill body", { isMeta: true }),
        user("a subagent's brief", { isSidechain: true }),
        user("summary", { isCompactSummary: true }),
        user("finished", { origin: { kind: "task-notification" } }),
        user("<bash-stdout>hi</bash-stdout>"),
        typed(
          "<command-message>go</command-message>\n<command-name>/go</command-name><command-args>far</command-args>",
        ),
        ran("npm i", { output: refused, failed: true }),
        { type: "assistant", message: { content: [{ type: "thinking", thinking: "private" }] } },
      ]),
    )
    expect(events.map(({ _tag, line, text }) => [line, _tag, text].filter(Boolean).join(" "))).toEqual([
      "1 Prompt typed",
      "2 Prompt headless",
      "8 Command far",
      "9 ToolCall",
      "10 ToolResult",
      "10 Interruption",
      "10 Prompt use pnpm",
    ])
    expect(events.slice(0, 2).map((event) => event.typed)).toEqual([true, false])
  })

  it("never throws, whatever its records hold", () => {
    const value = fc.jsonValue({ maxDepth: 2 })
    const kind = fc.constantFrom(
      "user",
      "assistant",
      "attachment",
      "event_msg",
      "session_meta",
      "item_completed",
      "tool_use",
      "tool_result",
      "FileChange",
      "CommandExecution",
      "instructions",
    )
    const block = fc.record({
      type: kind,
      name: fc.constantFrom("Edit", "MultiEdit", "Bash"),
      input: value,
      content: value,
      changes: value,
      command: value,
      files: value,
    })
    const record = fc.record(
      {
        type: kind,
        cwd: value,
        timestamp: value,
        attachment: block,
        message: fc.oneof(value, fc.record({ content: fc.array(block, { maxLength: 2 }) })),
        payload: fc.record({ type: kind, item: block, source: value }),
      },
      { requiredKeys: ["type"] },
    )
    fc.assert(
      fc.property(record, (one) => parseTranscript(JSON.stringify(one)).skipped.malformed === 0),
      { numRuns: 500 },
    )
  })

  it("streams to the same events, across chunks, with CRLF, a BOM, and lines that are too long or torn", async () => {
    const folder = scratchFolder()
    const text = transcript([typed("é".repeat(700_000)), said("✓".repeat(900_000)), typed("last")])
    writeFiles(folder, {
      "a.jsonl": `\ufeff${text.replaceAll("\n", "\r\n")}${transcript([said("x".repeat(17 * 2 ** 20)), typed("after")])}{"type":"us`,
    })
    const run = (program) => Effect.runPromise(Effect.provide(program, MachineLive))
    const { events, skipped } = await run(readTranscript(join(folder, "a.jsonl")))
    expect(events.slice(0, 3)).toEqual(parseTranscript(text).events)
    expect(events[3]).toMatchObject({ line: 5, text: "after" })
    expect(skipped).toEqual({ unknown: 0, malformed: 2, firstMalformedLine: 4 })
    expect(await run(lastPrompts(join(folder, "a.jsonl"), 3))).toEqual(["after"])
  })
})

describe("harvesting rules", () => {
  it.each([
    ["npm test", "npm test"],
    ["cd /repo/pkg && CI=1 npx vitest run a.test.ts 2>&1 | tail -20", "CI=1 npx vitest run a.test.ts"],
    ['uv run python -m pytest -k "a or b|c"', 'uv run python -m pytest -k "a or b|c"'],
    ["pnpm build && pnpm test:unit", "pnpm build && pnpm test:unit"],
    ["source .venv/bin/activate && pytest -q", "pytest -q"],
    ["go test ./...", "go test ./..."],
    ["node test.js", "node test.js"],
    ["npm test && git push", undefined],
    ["npm test; make deploy", undefined],
    ["npm test $(cat args)", undefined],
    ["make deploy", undefined],
    ["cat test/a.js", undefined],
    ["node latest.js", undefined],
  ])("finds the check in %s", (line, command) => expect(checkCommandIn(line, "/repo")?.command).toBe(command))

  it("tells corrections from other follow-ups", () => {
    const corrections = [
      "No, use cents.",
      "you forgot the CHANGELOG",
      "CI still fails",
      "Don’t touch that",
      "We never do it so",
    ]
    const others = ["Now add tax.", "No problem, go on", "no", "Note the tests", "Never mind", "Thanks!"]
    expect([...corrections, ...others].filter(isCorrection)).toEqual(corrections)
  })

  it("replays edits into a patch that gives the edited file", () => {
    const text = fc
      .array(fc.constantFrom("a", "b", "é", "", "--- a/x", "$&"), { minLength: 1 })
      .map((lines) => lines.join("\n"))
    fc.assert(
      fc.property(text, text, (before, content) => {
        const patch = replay(new Map([["f", before]]), [{ _tag: "Write", path: "f", content }])
        return before === content ? patch === "" : patched(before, patch) === content
      }),
    )
    const replace = { _tag: "Replace", path: "f", from: "a\nb", to: "a\n$&", everywhere: false }
    expect(replay(new Map([["f", "a\r\nb\r\n"]]), [replace])).toContain("+$&\r\n")
    expect(replay(new Map([["f", "other\n"]]), [replace])).toBeUndefined()
  })
})
