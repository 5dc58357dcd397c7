import * as Schema from "effect/Schema"
import { Anything, maybe, text, texts } from "./fields.js"

/** Each class with the meaning that actors are told. */
export const actionClasses = {
  inspect: "read or search, changing nothing",
  ask: "put a question to the user and wait",
  act: "change files or state",
  plan: "lay out steps without taking one",
  tool: "run a command or tool that fits no other class",
  verify: "run tests or another check of the work",
  stop: "end without an answer",
  respond: "give the user an answer or report the work as done",
  handoff: "pass the work to someone else",
}

export type ActionClass = keyof typeof actionClasses
export const allActionClasses = Object.keys(actionClasses) as Array<ActionClass>
export const ActionClass = Schema.Literal(...allActionClasses)

/** One action of an actor. */
export const Decision = Schema.Struct({
  action_class: ActionClass,
  content: text,
  tool: maybe(Schema.String),
  arguments: maybe(Anything),
  relied_on_facts: texts,
  unresolved_blocker: maybe(Anything),
})
export type Decision = typeof Decision.Type
