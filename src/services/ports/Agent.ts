import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { AgentIdentity, AgentReport } from "../../domain/agent/AgentReport.js"
import type { Harness } from "../../domain/experiment/Harness.js"
import type { Conditions } from "../../domain/experiment/Job.js"
import type { Box } from "./Workspace.js"

export class AgentUnavailable extends Schema.TaggedError<AgentUnavailable>()("AgentUnavailable", {
  agent: Schema.String,
  problem: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return `The ${this.agent} agent cannot run: ${this.problem}.`
  }
}

export type AgentConditions = Pick<Conditions, "agent" | "environment">

export interface AgentRequest {
  readonly conditions: AgentConditions
  readonly prompt: string
  /** Already installed in the box; given so that loading can be attributed to its items. */
  readonly harness: Harness
  readonly timeoutMs: number
  /** Commands that run the task's tests: all that a shell may do without bubblewrap, beside the user's allow rules. */
  readonly testCommands?: ReadonlyArray<string> | undefined
  /** False asks for a single answer without any tool. */
  readonly tools?: boolean | undefined
}

/** The coding agent that the conditions name. */
export class Agent extends Context.Tag("cortex/Agent")<
  Agent,
  {
    /** Finds the agent and checks its version and login, without spending anything. */
    readonly identify: (conditions: AgentConditions) => Effect.Effect<AgentIdentity, AgentUnavailable | PlatformError>
    readonly run: (box: Box, request: AgentRequest) => Effect.Effect<AgentReport, AgentUnavailable | PlatformError>
  }
>() {}
