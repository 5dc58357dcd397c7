import type { Item } from "../routing/Item.js"
import type { AgentReport, Ending, Step } from "./AgentReport.js"
import { type Fields, fieldsIn, parseRecords, proseIn, textIn, totalOf } from "./fields.js"
import { bareReport, lastMessage, lastWords, loadingOf, messageStep, type Run } from "./Run.js"

const stepsOf = (item: Fields): ReadonlyArray<Step> => {
  const failed = item.status === "failed" || item.status === "declined"
  const tool = (name: string, input: unknown, output: string): ReadonlyArray<Step> => [
    { _tag: "Tool", name, input, output, failed },
  ]
  switch (item.type) {
    case "agent_message":
      return [messageStep(textIn(item.text))]
    case "command_execution":
      return tool("exec_command", { command: item.command }, textIn(item.aggregated_output))
    case "file_change":
      return tool("apply_patch", { changes: item.changes }, "")
    case "web_search":
      return tool("web_search", { query: item.query }, "")
    case "mcp_tool_call":
      return tool(
        `mcp__${textIn(item.server)}__${textIn(item.tool)}`,
        item.arguments,
        proseIn(fieldsIn(item.result).content),
      )
    default:
      return []
  }
}

/** Codex has no call for using a skill: it reads the skill's file, or the prompt names it as `$name`. */
export const skillsReadBy = (command: string): ReadonlyArray<string> =>
  command.match(/(?<=skills\/)[^/\n]{1,255}(?=\/SKILL\.md)/g) ?? []

/** However a command names a skill's file, by a glob or from inside its folder, the frontmatter shows in the output. */
const skillsShownIn = (output: string): ReadonlyArray<string> =>
  [...output.matchAll(/(?:^|[\s:])name: *["']?([\w.-]+)["']? *\r?$/gm)].map(([, name = ""]) => name)

export const skillsNamedIn = (prompt: string): ReadonlyArray<string> => prompt.match(/(?<=(?<!\w)\$)[\w-]+/g) ?? []

/** Codex words its failures as prose, without a code. */
const failureOf = (words: string): Ending => {
  // It appends the URL and request ids, which can hold anything.
  const [message = ""] = words.split(/, (?:url|cf-ray|request id): /)
  // A refusal is the model's answer, as with Claude Code.
  if (/flagged for possible|reason: content_filter/i.test(message)) return "completed"
  if (/context window|context_length/i.test(message)) return "limit"
  // Providers add a link to their billing or quota page to a passing rate limit.
  if (/rate.limit/i.test(message) && !/usage limit/i.test(message)) return "infrastructure"
  if (/quota|usage limit|credits|billing|spend cap|upgrade to Plus|\b402\b/i.test(message)) return "quota"
  return /status:? 40[13]\b|unauthorized|\b(log(ged)?|sign(ed)?) ?in\b|missing environment variable/i.test(message)
    ? "login"
    : "infrastructure"
}

/** Reads `codex exec --json`, which tells neither cost, model nor version. */
export const readCodexStream = (run: Run, prompt: string, items: ReadonlyArray<Item>): AgentReport => {
  const events = parseRecords(run.stdout)
  const steps = events.filter(({ type }) => type === "item.completed").flatMap(({ item }) => stepsOf(fieldsIn(item)))
  const turn = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed")
  const failure = textIn(fieldsIn(turn?.error).message)
  const usage = fieldsIn(turn?.usage)
  const own = items.map((item) => item.name)
  const read = steps.flatMap((step) => {
    if (step._tag !== "Tool" || step.output === "") return []
    const command = textIn(fieldsIn(step.input).command)
    return [...skillsReadBy(command), ...(/skill|\.agents/i.test(command) ? skillsShownIn(step.output) : [])]
  })
  const invoked = [...read, ...skillsNamedIn(prompt)].filter((name) => own.includes(name))
  const rerouted = events
    .map(({ item }) => textIn(fieldsIn(item).message))
    .find((message) => message.startsWith("model rerouted:"))
  const last = events.at(-1)
  const outcome = (): Pick<AgentReport, "ending" | "detail"> => {
    // Another model answered, so the run says nothing about the one under test.
    if (rerouted !== undefined) return { ending: "infrastructure", detail: rerouted }
    if (turn?.type === "turn.completed") return { ending: "completed", detail: "" }
    if (turn !== undefined) return { ending: failureOf(failure), detail: lastWords(failure) }
    // Without a single item, or after an error, the time went on waiting for the API.
    if (run.timedOut && textIn(last?.type).startsWith("item.") && fieldsIn(last?.item).type !== "error")
      return { ending: "timeout", detail: "" }
    return {
      ending: "infrastructure",
      detail: lastWords(textIn(last?.message) || run.stderr) || "It printed no result.",
    }
  }
  return {
    ...bareReport(run),
    ...outcome(),
    loading: events.length === 0 ? null : loadingOf(own, { listed: own, invoked, fired: [] }),
    tokens: totalOf([usage.input_tokens, usage.output_tokens]),
    steps,
    claim: lastMessage(steps),
  }
}
