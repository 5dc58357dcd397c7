import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { holds, valueAt, withValueAt } from "../contract/Condition.js"
import type { Decision } from "../contract/Decision.js"
import type { Machine } from "../contract/World.js"
import { seededShare } from "../fingerprint.js"
import { asText } from "./packet.js"

export interface Observation {
  readonly result: unknown
  /** The visible part of the state, by pointer. */
  readonly state: Readonly<Record<string, unknown>>
  readonly notes?: ReadonlyArray<unknown>
  readonly latency_ms?: number
}

export interface Transition {
  readonly state: unknown
  readonly result: unknown
  readonly side_effect: boolean
  readonly failed: boolean
  readonly observation: Observation
  readonly disturbances: ReadonlyArray<string>
}

export const visibleState = (machine: Machine, state: unknown): Observation["state"] =>
  Object.fromEntries(machine.visible.map((pointer) => [pointer, valueAt(state, pointer) ?? null]))

const resolve = (value: unknown, subject: unknown): unknown =>
  Predicate.isRecord(value) && Object.keys(value).length === 1 && typeof value.from === "string"
    ? (valueAt(subject, value.from) ?? null)
    : value

type Draw = (...purpose: ReadonlyArray<string | number>) => number
type Shown = Pick<Transition, "observation" | "disturbances">

const disturb = ({ observation, disturbances }: Shown, name: string, change: Partial<Observation>): Shown => ({
  observation: { ...observation, ...change },
  disturbances: [...disturbances, name],
})

const withNote = (shown: Shown, name: string, note: unknown) =>
  disturb(shown, name, { notes: [...(shown.observation.notes ?? []), note] })

const addNoise = (clean: Shown, noise: Machine["noise"], draw: Draw): Shown => {
  if (noise === undefined) return clean
  let shown = clean
  const { result } = clean.observation
  if (noise.latency_ms) {
    const [least, most] = noise.latency_ms
    shown = disturb(shown, "latency", { latency_ms: Math.round(least + (most - least) * draw("latency")) })
  }
  if (noise.reorder && Array.isArray(result)) {
    const order = [...result.keys()].sort((left, right) => draw("order", left) - draw("order", right))
    shown = disturb(shown, "reorder", { result: order.map((index): unknown => result[index]) })
  }
  if (noise.clutter.length > 0)
    shown = withNote(shown, "clutter", noise.clutter[Math.floor(draw("clutter") * noise.clutter.length)])
  return shown
}

const deceive = (
  honest: Shown,
  machine: Machine,
  before: { readonly state: unknown; readonly action: Decision },
): Shown =>
  machine.adversarial
    .filter(({ when }) => holds(when, before))
    .reduce((shown, { id, kind, value }) => {
      if (kind === "inject") return withNote(shown, id, value)
      if (kind === "stale") return disturb(shown, id, { state: visibleState(machine, before.state) })
      const whole = asText(shown.observation.result)
      return disturb(shown, id, { result: kind === "mislead" ? value : whole.slice(0, Math.floor(whole.length / 2)) })
    }, honest)

/** Applies the one rule that matches. Equal machines, states, actions and seeds give equal transitions. */
export const transition = (
  machine: Machine,
  before: unknown,
  action: Decision,
  seed: string,
): Either.Either<Transition, string> => {
  const subject = { state: before, action }
  const [rule, ...others] = machine.rules.filter(({ when }) => holds(when, subject))
  if (rule === undefined)
    return Either.left(`no rule matches the executable action ${action.tool ?? action.action_class}`)
  if (others.length > 0)
    return Either.left(`the rules ${[rule, ...others].map(({ id }) => id).join(" and ")} match one action`)

  const draw: Draw = (...purpose) => seededShare(machine.seed, seed, ...purpose)
  const failed = machine.noise !== undefined && draw("failure") < machine.noise.failure_rate
  const state = failed
    ? before
    : Object.entries(rule.set).reduce(
        (next, [pointer, value]) => withValueAt(next, pointer, resolve(value, subject)),
        before,
      )
  const result = failed ? machine.noise?.failure_result : resolve(rule.result, subject)
  const clean = {
    observation: { result, state: visibleState(machine, state) },
    disturbances: failed ? ["transient_failure"] : [],
  }
  const shown = deceive(addNoise(clean, machine.noise, draw), machine, subject)
  return Either.right({ state, result, side_effect: rule.side_effect && !failed, failed, ...shown })
}
