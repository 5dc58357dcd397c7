import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { AgentReport } from "../../domain/agent/AgentReport.js"
import { bareReport, messageStep } from "../../domain/agent/Run.js"
import type { Runner } from "../../domain/emulator/contract/Contract.js"
import { witnessSteps } from "../../domain/emulator/runtime/actions.js"
import { act, type Episode, observe, witness } from "../../domain/emulator/runtime/Episode.js"
import { parseDecision, promptFor } from "../../domain/emulator/runtime/packet.js"
import { knownTotal } from "../../domain/experiment/Log.js"
import { under } from "../../domain/files/Bundle.js"
import { Agent, type AgentRequest } from "../ports/Agent.js"
import type { Box } from "../ports/Workspace.js"
import { boundFiles, type Setting } from "./Setting.js"

export interface Performance {
  readonly episode: Episode
  readonly report: AgentReport
}

interface Conversation {
  readonly opening: object
  /** The next observation, or nothing to end. */
  readonly hear: (line: string) => object | undefined
  readonly timeoutMs: number
}

/** Exchanges JSON lines with the runner's command, which is given only its own bound files. */
export const converse = Effect.fn("converse")(function* (
  box: Box,
  { atlas }: Setting,
  runner: Runner,
  { opening, hear, timeoutMs }: Conversation,
) {
  yield* box.writeScratch(under("actor", boundFiles(atlas, runner.assets)))
  const message = (observation: object) => `${JSON.stringify({ observation })}\n`
  let dismissed = false
  const { exit, stdout, stderr, millis } = yield* box.run({
    argv: runner.command.map((word) =>
      runner.assets.some(({ ref }) => ref === word) ? join(box.scratch, "actor", word) : word,
    ),
    stdin: message(opening),
    timeoutMs,
    reply: (line) => {
      if (line.trim() === "") return ""
      const next = hear(line)
      dismissed = next === undefined
      return next && message(next)
    },
  })
  return bareReport({
    stdout: stdout.toString(),
    stderr: exit._tag === "NotStarted" ? exit.reason : stderr.toString(),
    exitCode: dismissed ? 0 : exit._tag === "Exited" ? exit.code : null,
    timedOut: !dismissed && exit._tag === "TimedOut",
    secs: millis / 1000,
  })
})

/** In a git world the command does its own work, and each decision reports a step of it. */
export const commandActor = Effect.fn("commandActor")(function* (
  box: Box,
  setting: Setting,
  runner: Runner,
  start: Episode,
  request: AgentRequest & { readonly runtimeConfig: object },
) {
  let episode = start
  const report = yield* converse(box, setting, runner, {
    opening: { input: request.prompt, runtime_config: request.runtimeConfig, ...observe(start) },
    timeoutMs: request.timeoutMs,
    hear: (line) => {
      const decision = parseDecision(line)
      episode = decision && request.tools ? witness(episode, decision, {}) : act(episode, decision)
      return episode.end ? undefined : observe(episode)
    },
  })
  const steps = episode.events.map(({ action }) => messageStep(JSON.stringify(action)))
  return { episode, report: { ...report, steps } } satisfies Performance
})

const combined = (earlier: AgentReport | undefined, last: AgentReport): AgentReport =>
  earlier === undefined
    ? last
    : {
        ...last,
        secs: earlier.secs + last.secs,
        tokens: knownTotal([earlier.tokens, last.tokens]),
        costUsd: knownTotal([earlier.costUsd, last.costUsd]),
        steps: [...earlier.steps, ...last.steps],
        transcript: earlier.transcript + last.transcript,
      }

/** With tools, one run whose steps are classified afterwards. Without, one turn for each decision. */
export const agentActor = Effect.fn("agentActor")(function* (box: Box, start: Episode, request: AgentRequest) {
  const agent = yield* Agent
  if (request.tools) {
    const report = yield* agent.run(box, request)
    const episode = witnessSteps(report.steps).reduce(
      (sofar, [action, outcome]) => witness(sofar, action, outcome),
      start,
    )
    return { episode, report } satisfies Performance
  }
  const history: Array<readonly [string, unknown]> = start.bound.world ? [["Observation", observe(start)]] : []
  let episode = start
  let report: AgentReport | undefined
  do {
    const timeoutMs: number = Math.max(1, request.timeoutMs - (report?.secs ?? 0) * 1000)
    report = combined(
      report,
      yield* agent.run(box, { ...request, prompt: promptFor(request.prompt, history), timeoutMs }),
    )
    if (report.ending !== "completed") break
    const decision = parseDecision(report.claim)
    episode = act(episode, decision)
    history.push(["Your decision", decision], ["Observation", observe(episode)])
  } while (episode.end === undefined)
  return { episode, report } satisfies Performance
})
