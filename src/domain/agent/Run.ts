import type { AgentReport, Loading, Step } from "./AgentReport.js"

/** An agent's process after it ended. */
export interface Run {
  readonly stdout: string
  readonly stderr: string
  /** Null when it was killed or never started. */
  readonly exitCode: number | null
  readonly timedOut: boolean
  readonly secs: number
}

export const lastWords = (text: string): string => text.trim().slice(-600)

/** What is known of a run before its output is understood. */
export const bareReport = (run: Run): AgentReport => ({
  ending: run.timedOut ? "timeout" : run.exitCode === 0 ? "completed" : "infrastructure",
  detail: run.timedOut || run.exitCode === 0 ? "" : lastWords(run.stderr) || lastWords(run.stdout),
  exitCode: run.exitCode,
  secs: run.secs,
  loading: null,
  version: null,
  model: null,
  tokens: null,
  costUsd: null,
  turns: null,
  steps: [],
  claim: "",
  transcript: run.stdout,
})

const sorted = (names: ReadonlyArray<string>) => [...new Set(names)].filter(Boolean).toSorted()

/** `own` holds the names of the arm's items; `listed` those that the agent was offered. */
export const loadingOf = (
  own: ReadonlyArray<string>,
  seen: Readonly<Record<"listed" | "invoked" | "fired", ReadonlyArray<string>>>,
): Loading => {
  const known = new Set(own)
  return {
    skills: sorted([...seen.invoked, ...seen.fired]),
    rules: sorted(seen.fired),
    visible: sorted([...seen.listed, ...seen.invoked, ...seen.fired].filter((name) => known.has(name))),
  }
}

export const messageStep = (text: string): Step => ({ _tag: "Message", text })

export const lastMessage = (steps: ReadonlyArray<Step>): string =>
  steps.findLast((step) => step._tag === "Message")?.text ?? ""

export const versionIn = (text: string): string | undefined => /\d+(?:\.\d+)+/.exec(text)?.[0]

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, "en", { numeric: true }) < 0
