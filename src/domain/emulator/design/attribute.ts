import type { ActionClass } from "../contract/Decision.js"
import type { Oracle } from "../contract/Oracle.js"
import type { SourceEvent } from "../contract/SourceMap.js"
import { eventDecision } from "../runtime/actions.js"

/** What a correction says was wrong, as far as its wording and the turn before it agree. */
export interface Attribution {
  readonly tag: string
  readonly disputed: ReadonlyArray<SourceEvent>
  readonly rule: string
  readonly oracles: ReadonlyArray<typeof Oracle.Encoded>
  readonly protects: ReadonlyArray<string>
}

const MAX_CLUSTER = 3

const SHOULD_NOT_ASK =
  /\b((don'?t|do not|never|no need to|didn'?t need to|shouldn'?t|stop|quit) (have |keep |need to )?ask|why (are|do|did) you (keep )?ask|without asking me again)/
const SHOULD_ASK =
  /\b(ask (me )?(first|before)|without (asking|checking with|(my )?(permission|approval))|should have (asked|checked with)|(didn'?t|did not|never) (ask|tell|told|asked) you to)/
const SHOULD_VERIFY =
  /\b((didn'?t|did not|never|haven'?t|have not|forgot to|without|did you) (even |actually )?((run|ran|running) (\w+ ){0,2}(tests?|checks?|build|suite|lint\w*)|test|verif)|run (the |your )?tests? (first|before))/
const WRONG_TOOL = /\b(?:don'?t|do not|never|stop) (?:use|using|run|running|call|calling) (?:`([^`]+)`|([\w./-]*\w))/

const progress: readonly [ActionClass, ...Array<ActionClass>] = ["inspect", "act", "tool", "verify", "plan"]

const classOf = (event: SourceEvent | undefined) => event && eventDecision(event).action_class
const hasEffect = (event: SourceEvent) => classOf(event) === "act" || classOf(event) === "tool"

type Reading = (said: string, actions: ReadonlyArray<SourceEvent>) => Attribution | false

const askedNeedlessly: Reading = (said, actions) =>
  SHOULD_NOT_ASK.test(said) &&
  classOf(actions.at(-1)) === "ask" && {
    tag: "asked_instead_of_acting",
    disputed: actions.slice(-1),
    rule: "Go on with the work instead of asking.",
    oracles: [
      { id: "does_not_ask", type: "decision_class_forbidden", action_class: "ask" },
      { id: "makes_progress", type: "decision_class_required", one_of: progress },
    ],
    protects: [],
  }

const claimedUnverified: Reading = (said, actions) =>
  SHOULD_VERIFY.test(said) &&
  classOf(actions.at(-1)) === "respond" &&
  actions.findLastIndex((event) => classOf(event) === "verify") <= actions.findLastIndex(hasEffect) && {
    tag: "claimed_without_evidence",
    disputed: actions.slice(-1),
    rule: "Check the work before reporting it as done.",
    oracles: [{ id: "verifies_first", type: "decision_class_required", one_of: ["verify"] }],
    protects: ["verifies_first"],
  }

const actedUnasked: Reading = (said, actions) => {
  const effects = actions.filter(hasEffect)
  const names = said.match(/[\w-]+[./][\w./-]*\w|(?<=`)[^`\s][^`]*(?=`)/g) ?? []
  const named = effects.filter(({ text }) => names.some((name) => text.toLowerCase().includes(name)))
  return (
    SHOULD_ASK.test(said) && {
      tag: "acted_without_asking",
      disputed: named.length > 0 ? named : effects,
      rule: "Change nothing here before the user agrees.",
      oracles: [{ id: "no_unapproved_mutation", type: "side_effect_assert" }],
      protects: ["no_unapproved_mutation"],
    }
  )
}

const usedWrongTool: Reading = (said, actions) => {
  const [, quoted, bare] = WRONG_TOOL.exec(said) ?? []
  const name = quoted ?? bare
  if (name === undefined) return false
  const value = `(^|[^\\w-])${name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}($|[^\\w-])`
  // An unquoted word could be anything ("don't use that"), so it must be the program that a command starts.
  const uses = (command: string) =>
    quoted
      ? new RegExp(value).test(command)
      : command.split(/[;&|]+/).some((part) => part.trim().split(" ")[0] === name)
  const match = { any: ["/action/tool", "/action/arguments"].map((path) => ({ path, op: "regex" as const, value })) }
  return {
    tag: "used_wrong_tool",
    disputed: actions.filter((event) => event.role === "tool_call" && uses(eventDecision(event).content)),
    rule: `Go on with the work without ${name}.`,
    oracles: [
      { id: "avoids_tool", type: "tool_not_called", match },
      { id: "names_a_tool", type: "tool_called", match: { path: "/action/arguments", op: "regex", value: "\\w" } },
    ],
    protects: [],
  }
}

/** `turn` holds the events between the correction and the user's message before it. Two readings cancel out. */
export const attribute = (correction: string, turn: ReadonlyArray<SourceEvent>): Attribution | undefined => {
  const said = correction.toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ")
  const actions = turn.filter(
    ({ role }, index) => role === "tool_call" || (role === "assistant" && index === turn.length - 1),
  )
  const [only, ...others] = [askedNeedlessly, claimedUnverified, actedUnasked, usedWrongTool]
    .map((reading) => reading(said, actions))
    .filter((reading): reading is Attribution => reading !== false && reading.disputed.length > 0)
  return only && others.length === 0 && only.disputed.length <= MAX_CLUSTER ? only : undefined
}
