import * as Schema from "effect/Schema"
import type { AgentReport } from "../agent/AgentReport.js"
import { type Account, Completion, nothingInstrumented, type Tool } from "./LauncherResult.js"
import type { Manifest } from "./Manifest.js"

/** What a launcher's request says, in words. The allowed and protected paths stay untold, as there. */
export const promptOf = ({ goal, acceptance, budget }: Manifest): string =>
  [
    goal.trim(),
    "",
    "The work is done when all of these hold:",
    ...acceptance.map(({ statement }) => `- ${statement}`),
    "",
    `Use at most ${budget.max_tool_calls} tool calls. End your last message with one of these lines:`,
    "COMPLETION: verified (you checked that every criterion holds)",
    "COMPLETION: unverified (you could not check)",
    "COMPLETION: failed (a criterion does not hold)",
    "COMPLETION: incomplete (you did not finish)",
  ].join("\n")

const labelIn = (claim: string): Completion | undefined => {
  const said = [...claim.matchAll(/^[\s*`]{0,8}COMPLETION[:*`\s]{1,8}([a-z]+)/gim)].at(-1)?.[1]?.toLowerCase()
  return Schema.is(Completion)(said) ? said : undefined
}

/** An agent's run as a launcher's account. It has no instrumentation and no receipts: prose cannot stand for them. */
export const accountOf = (report: AgentReport, toolchain: ReadonlyArray<Tool>): Account => ({
  status: report.ending === "completed" ? "completed" : "incomplete",
  reportedCompletion: labelIn(report.claim),
  observation: nothingInstrumented,
  toolchain,
  selectedVerifiers: [],
  receipts: [],
  toolCalls: report.steps.filter(({ _tag }) => _tag === "Tool").length,
  estimatedCostMicros: report.costUsd === null ? undefined : Math.round(report.costUsd * 1e6),
  humanInterventions: 0,
})
