import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { AgentIdentity, AgentReport } from "../../domain/agent/AgentReport.js"
import type { Run } from "../../domain/agent/Run.js"
import { knownSecrets, maskKnown } from "../../domain/secrets/mask.js"
import type { AgentConditions, AgentRequest, AgentUnavailable } from "../../services/ports/Agent.js"
import type { Git } from "../../services/ports/Git.js"
import type { Host } from "../../services/ports/Host.js"
import type { Process } from "../../services/ports/Process.js"
import type { Box, BoxCommand } from "../../services/ports/Workspace.js"

export type AdapterNeeds = Host | FileSystem | Process | Git
type Work<A> = Effect.Effect<A, AgentUnavailable | PlatformError, AdapterNeeds>

export interface FoundAgent {
  readonly identity: AgentIdentity
  /** The files that the identity was read from. */
  readonly programs: ReadonlyArray<string>
  readonly run: (box: Box, request: AgentRequest) => Work<AgentReport>
}

/** Finds one kind of agent on this machine. It is called once for each set of conditions, and again when a program changes. */
export type Adapter = (conditions: AgentConditions) => Work<FoundAgent>

/**
 * Runs an agent's process.
 * A saved login is known only here, so this is where it is taken out of the output.
 */
export const runInBox = (box: Box, command: BoxCommand): Effect.Effect<Run> =>
  Effect.map(box.run(command), ({ exit, stdout, stderr, millis }) => {
    const secrets = knownSecrets(command.env ?? {})
    return {
      stdout: maskKnown(stdout.toString(), secrets),
      stderr: exit._tag === "NotStarted" ? exit.reason : maskKnown(stderr.toString(), secrets),
      exitCode: exit._tag === "Exited" ? exit.code : null,
      timedOut: exit._tag === "TimedOut",
      secs: millis / 1000,
    }
  })
