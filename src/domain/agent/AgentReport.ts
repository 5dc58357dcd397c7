import * as Schema from "effect/Schema"

/** How a run ended. The first three are the agent's own outcome; the rest are never evidence. */
export const Ending = Schema.Literal("completed", "limit", "timeout", "infrastructure", "login", "quota")
export type Ending = typeof Ending.Type

/** One thing that the agent said or did, in a form common to all agents. */
export const Step = Schema.Union(
  Schema.TaggedStruct("Message", { text: Schema.String }),
  Schema.TaggedStruct("Tool", {
    name: Schema.String,
    input: Schema.Unknown,
    output: Schema.String,
    failed: Schema.Boolean,
  }),
)
export type Step = typeof Step.Type

/** Sorted item names. */
export interface Loading {
  /** Skills that were invoked, and rules that fired. */
  readonly skills: ReadonlyArray<string>
  readonly rules: ReadonlyArray<string>
  /** The arm's own items that were listed or fired. */
  readonly visible: ReadonlyArray<string>
}

/** What one agent run showed. Whatever the agent cannot report is null. */
export interface AgentReport {
  readonly ending: Ending
  /** The agent's own words on a failure, or empty. */
  readonly detail: string
  readonly exitCode: number | null
  readonly secs: number
  readonly loading: Loading | null
  readonly version: string | null
  readonly model: string | null
  readonly tokens: number | null
  readonly costUsd: number | null
  readonly turns: number | null
  readonly steps: ReadonlyArray<Step>
  /** The agent's last message. */
  readonly claim: string
  /** Its raw output, bounded and not yet masked. */
  readonly transcript: string
}

export const AgentIdentity = Schema.Struct({
  name: Schema.String,
  version: Schema.String,
  /** Whether its reports say which skills and rules loaded. */
  reportsLoading: Schema.Boolean,
  reportsCost: Schema.Boolean,
  /** Fingerprint of all else that shapes its behaviour: personal settings, a command agent's program. */
  setup: Schema.String,
})
export type AgentIdentity = typeof AgentIdentity.Type
