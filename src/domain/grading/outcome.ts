import type { AgentReport } from "../agent/AgentReport.js"
import type { RolloutResult } from "../experiment/Job.js"
import { type Attempt, bit, type Evidence, type Recourse } from "../experiment/Row.js"
import { maskSecrets } from "../secrets/mask.js"

/** What a rollout counts as. */
export interface Outcome {
  readonly pass: boolean
  /** Empty when it is valid. */
  readonly why: string
  /** The check's output, or why no check ran. */
  readonly account: string
  readonly recourse?: Recourse | undefined
}

export const passed = (account: string): Outcome => ({ pass: true, why: "", account })
export const failed = (account: string): Outcome => ({ pass: false, why: "", account })
export const invalid = (why: string, account: string): Outcome => ({
  pass: false,
  why,
  account,
  recourse: { _tag: "Retry" },
})

const pauses = {
  login: { cause: "The agent's login has expired or was refused", remedy: "Log in again or renew the API key." },
  quota: { cause: "The agent's quota or credit is spent", remedy: "Wait for the quota to renew, or add credit." },
}

export const diskFull = (account: string): Outcome => ({
  ...invalid("disk_full", account),
  recourse: {
    _tag: "Pause",
    cause: "The disk that holds environment.sandbox_root is full",
    remedy: "Free some space (`cortex clean` drops cached snapshots).",
  },
})

export interface Circumstances {
  /** More processes were runnable than there are CPUs. */
  readonly overloaded: boolean
  /** The hidden path that the agent was seen to reach for. */
  readonly seen: string | undefined
}

/** The outcome, when the way that the agent ended settles it. Otherwise the check decides. */
export const judgeEnding = (report: AgentReport, { overloaded, seen }: Circumstances): Outcome | undefined => {
  const { ending, exitCode, detail } = report
  if (ending === "login" || ending === "quota")
    return { ...invalid(`agent_rc_${exitCode || 1}`, detail), recourse: { _tag: "Pause", ...pauses[ending] } }
  if (ending === "infrastructure") return invalid(`agent_rc_${exitCode || 1}`, detail)
  if (seen !== undefined) return invalid("read_hidden_material", `The agent reached for ${seen}.`)
  if (ending !== "timeout") return undefined
  return overloaded
    ? invalid("timeout_under_load", "The agent ran out of time on an overloaded machine.")
    : failed("The agent ran out of time.")
}

const MAX_CLAIM = 500

export const attemptOf = (
  report: AgentReport,
  load: number | null,
  { pass, why, recourse }: Outcome,
  evidence: Evidence,
  secrets: ReadonlyArray<string>,
): Attempt<RolloutResult> => {
  const tools = report.steps.filter((step) => step._tag === "Tool")
  const observed = report.turns !== null || report.steps.length > 0
  const readContributing = tools.some(
    ({ input, failed }) => !failed && /CONTRIBUTING\.md/.test(JSON.stringify(input) ?? ""),
  )
  const result: RolloutResult = {
    pass: bit(pass),
    valid: bit(why === ""),
    why,
    secs: report.secs,
    tokens: report.tokens,
    cost_usd: report.costUsd,
    ending: report.ending,
    // The copy frees the long text that a slice would keep alive for as long as the row.
    claim: Buffer.from(maskSecrets(report.claim, secrets).slice(0, MAX_CLAIM)).toString(),
    agent_rc: report.ending === "timeout" ? 124 : report.exitCode,
    load,
    skills: report.loading?.skills ?? null,
    rules: report.loading?.rules ?? null,
    visible: report.loading?.visible ?? null,
    cli_version: report.version,
    model: report.model,
    turns: report.turns,
    tool_calls: observed ? tools.length : null,
    read_contributing: observed ? bit(readContributing) : null,
  }
  return { result, evidence, recourse }
}
