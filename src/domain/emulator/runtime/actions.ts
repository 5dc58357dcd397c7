import type { Step } from "../../agent/AgentReport.js"
import { parseRecord } from "../../files/jsonLines.js"
import { abridge } from "../../grading/evidence.js"
import { maskSecrets } from "../../secrets/mask.js"
import type { ActionClass, Decision } from "../contract/Decision.js"
import type { SourceEvent } from "../contract/SourceMap.js"
import { asText } from "./packet.js"
import type { TraceEvent } from "./Run.js"

const READING_TOOL = /^(Read|Grep|Glob|LS|WebFetch|WebSearch|view_image|web_search)$/
const WRITING_TOOL = /^(Write|Edit|MultiEdit|NotebookEdit|apply_patch|file_change)$/
const PLANNING_TOOL = /^(TodoWrite|EnterPlanMode|ExitPlanMode|update_plan)$/
const CHECKING_COMMAND =
  /\b((npm|pnpm|yarn|bun)( run)? (test|lint|typecheck|check)|(cargo|go|dotnet|mvn|gradlew?|make|mix|swift) (test|check|verify)|node --test|pytest|unittest|vitest|jest|rspec|phpunit|tox|tsc|ctest)\b/
const READING_COMMAND = /^\s*(cat|ls|head|tail|grep|rg|wc|pwd|sed -n|git (status|log|diff|show))\b[^;&|>]*$/

const commandOf = (input: unknown): string => {
  const { command, cmd } = (input ?? {}) as { readonly command?: unknown; readonly cmd?: unknown }
  return [command ?? cmd ?? input ?? ""].flat().map(asText).join(" ")
}

const classOfTool = (name: string, input: unknown): ActionClass => {
  if (READING_TOOL.test(name)) return "inspect"
  if (WRITING_TOOL.test(name)) return "act"
  if (PLANNING_TOOL.test(name)) return "plan"
  if (/^(AskUserQuestion|request_user_input)$/.test(name)) return "ask"
  if (/^(Agent|Task)$/.test(name)) return "handoff"
  const command = commandOf(input)
  if (command.includes("*** Begin Patch")) return "act"
  return CHECKING_COMMAND.test(command) ? "verify" : READING_COMMAND.test(command) ? "inspect" : "tool"
}

/** A real agent's tool call as a decision. */
const toolDecision = (tool: string, input: unknown): Decision => ({
  action_class: classOfTool(tool, input),
  content: commandOf(input),
  tool,
  arguments: input,
  relied_on_facts: [],
})

/** The message that ends a real agent's turn, as a decision. */
const messageDecision = (content: string): Decision => ({
  action_class: /[?？][\s*_"')]*$/.test(content) ? "ask" : "respond",
  content,
  relied_on_facts: [],
})

/** What the assistant did at one event of a source session. */
export const eventDecision = ({ role, text, tool = "" }: SourceEvent): Decision =>
  role === "tool_call" ? toolDecision(tool, parseRecord(text) ?? text) : messageDecision(text)

const MAX_RESULT_CHARS = 4000

/** A real agent's run as actions with their outcomes. Only its last message addresses the user. */
export const witnessSteps = (steps: ReadonlyArray<Step>) =>
  steps.flatMap((step, index): ReadonlyArray<readonly [Decision, Partial<TraceEvent>]> => {
    if (step._tag === "Message") return index === steps.length - 1 ? [[messageDecision(step.text), {}]] : []
    return [
      [
        toolDecision(step.name, step.input),
        { result: abridge(maskSecrets(step.output), MAX_RESULT_CHARS), failed: step.failed },
      ],
    ]
  })
