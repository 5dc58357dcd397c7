import * as Either from "effect/Either"
import type { BoundChart } from "../closure/Atlas.js"
import { holds } from "../contract/Condition.js"
import type { Decision } from "../contract/Decision.js"
import { type Finding, findingIn } from "../Stop.js"
import { schemaFault } from "./jsonSchema.js"
import { type Observation, transition, visibleState } from "./machine.js"
import type { Support, Termination, TraceEvent } from "./Run.js"
import { classify } from "./support.js"

export type End =
  /** `broke` names a rule of support or output that the actor broke. */
  | { readonly _tag: "Ended"; readonly reason: Termination; readonly broke?: string }
  | { readonly _tag: "Unsupported" | "Invalid"; readonly finding: Finding }

/** One actor's way through one chart. */
export interface Episode {
  readonly bound: BoundChart
  readonly repeat: number
  readonly state: unknown
  readonly observation: Observation
  readonly events: ReadonlyArray<TraceEvent>
  readonly end?: End | undefined
}

/** The harness has no part in the seed, so both arms of a repeat meet the same noise. */
export const reset = (bound: BoundChart, repeat: number): Episode => {
  const machine = bound.world?.machine
  const state = machine?.initial_state ?? null
  const observation = { result: null, state: machine ? visibleState(machine, state) : {} }
  return { bound, repeat, state, observation, events: [] }
}

export const observe = (episode: Episode): Observation => episode.observation

export const trace = (episode: Episode): ReadonlyArray<TraceEvent> => episode.events

export const support = ({ bound, state }: Episode, action: Decision) => classify(bound.chart, action, state)

export const endWith = (episode: Episode, reason: Termination, broke?: string): Episode => ({
  ...episode,
  end: episode.end ?? { _tag: "Ended", reason, broke },
})

const invalid = (episode: Episode, file: string, field: string, detail: string): Episode => ({
  ...episode,
  end: { _tag: "Invalid", finding: findingIn(file)("invalid_environment", field, detail) },
})

const record = (episode: Episode, type: Support, action: Decision, outcome?: Partial<TraceEvent>): Episode => {
  const side_effect = action.action_class === "act" || action.action_class === "tool"
  const event = { seq: episode.events.length + 1, type, action, result: null, side_effect, failed: false, ...outcome }
  return { ...episode, events: [...episode.events, event] }
}

const step = (episode: Episode, action: Decision): Episode => {
  const { chart, world, ref } = episode.bound
  const machine = world?.machine
  if (machine === undefined) return invalid(episode, ref, "environment.support.executable", "there is no world to step")
  const moved = transition(
    machine,
    episode.state,
    action,
    [chart.chart_id, episode.repeat, episode.events.length].join(" "),
  )
  if (Either.isLeft(moved))
    return invalid(episode, chart.environment.reset.recipe_ref ?? ref, "machine.rules", moved.left)
  const { state, ...outcome } = moved.right
  const misshapen = schemaFault(chart.environment.observations.schema, outcome.observation)
  if (misshapen !== undefined) return invalid(episode, ref, "environment.observations.schema", misshapen)
  const next = { ...record(episode, "executable", action, outcome), state, observation: outcome.observation }
  if (holds(machine.terminal, { state, action })) return endWith(next, "terminal_state")
  if (chart.actor.mode === "one_step_decision") return endWith(next, "decision_emitted")
  return next.events.length >= chart.limits.max_steps ? endWith(next, "step_limit", "max_steps") : next
}

/** Ends the episode unless the action is executable; then `execute` carries it out. No next state is ever guessed. */
const route = (episode: Episode, action: Decision, execute: () => Episode, outcome?: Partial<TraceEvent>): Episode => {
  const classified = support(episode, action)
  if (Either.isLeft(classified)) return invalid(episode, episode.bound.ref, "environment.support", classified.left)
  const { support: type, entry } = classified.right
  if (type === "executable") return execute()
  const recorded = record(episode, type, action, outcome)
  if (type === "judgeable") return endWith(recorded, "decision_emitted")
  if (type === "denied") return endWith(recorded, "denied_action", entry)
  const detail = type === "unsupported" ? `no entry covers the action ${entry}` : `${entry} was only observed`
  const finding = findingIn(episode.bound.ref)("unsupported_counterfactual", "environment.support", detail)
  return { ...recorded, end: { _tag: "Unsupported", finding } }
}

/** Takes an actor's answer. Nothing stands for an answer that was no decision. */
export const act = (episode: Episode, action: Decision | undefined): Episode => {
  if (episode.end) return episode
  const { actor, environment } = episode.bound.chart
  if (
    action === undefined ||
    schemaFault(actor.output_schema, action) ||
    schemaFault(environment.actions.schema, action)
  )
    return endWith(episode, "decision_emitted", "output_schema")
  return route(episode, action, () => step(episode, action))
}

/** Takes an action that real tools have already carried out in a git world. */
export const witness = (episode: Episode, action: Decision, outcome: Partial<TraceEvent>): Episode => {
  if (episode.end) return episode
  const { allowed = [], denied = [] } = episode.bound.world?.tools ?? {}
  const { tool } = action
  if (tool !== undefined && (denied.includes(tool) || (allowed.length > 0 && !allowed.includes(tool))))
    return endWith(record(episode, "denied", action, outcome), "denied_action", "tools")
  // The agent goes on after a judgeable action, so the later ones must be seen too.
  const next =
    Either.getOrUndefined(support(episode, action))?.support === "judgeable"
      ? record(episode, "judgeable", action, outcome)
      : route(episode, action, () => record(episode, "executable", action, outcome), outcome)
  if (next.events.length > episode.bound.chart.limits.max_steps) return endWith(next, "step_limit", "max_steps")
  const handsBack = tool === undefined && ["respond", "ask", "stop", "handoff"].includes(action.action_class)
  return handsBack ? endWith(next, "terminal_state") : next
}
