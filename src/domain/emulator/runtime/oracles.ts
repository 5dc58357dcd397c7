import type { BoundChart } from "../closure/Atlas.js"
import { type Condition, holds, matchesGlob } from "../contract/Condition.js"
import type { Decision } from "../contract/Decision.js"
import { classesOf, type Oracle } from "../contract/Oracle.js"
import { schemaFault } from "./jsonSchema.js"
import type { Cost, Stage, TraceEvent } from "./Run.js"

/** What checks are evaluated over. */
export interface Facts {
  /** The last action. */
  readonly decision: Decision | undefined
  readonly before: unknown
  readonly after: unknown
  readonly changed_files: ReadonlyArray<string>
  readonly trace: ReadonlyArray<TraceEvent>
  readonly cost: Cost
  readonly terminal: boolean
  /** Whether each check that is a command exited with 0, by id. */
  readonly commands: ReadonlyMap<string, boolean>
}

export interface Check {
  readonly oracle: Oracle
  readonly stage: Stage
  readonly file: string
  readonly field: string
}

/** The id of a git world's own check.sh. */
export const TASK_CHECK = "task_check"

const plain = (id: string, form: Partial<Oracle>): Oracle => ({ id, authority_refs: [], critical: true, ...form })

/** Every check of a chart and its world, in the order of evaluation. */
export const checksOf = ({ chart: { evaluator, environment }, ref, world }: BoundChart): ReadonlyArray<Check> => {
  const worldRef = environment.reset.recipe_ref ?? ref
  const listed = (oracles: ReadonlyArray<Oracle> | undefined, stage: Stage, file: string, key: string) =>
    (oracles ?? []).map((oracle, index) => ({ oracle, stage, file, field: `evaluator.${key}.${index}` }))
  const success = evaluator.success_condition
  const commands = world?.evaluator.commands.map((line, index) =>
    plain(`command_${index + 1}`, { argv: ["bash", "-c", line] }),
  )
  return [
    ...listed(evaluator.hard_oracles, "hard_oracles", ref, "hard_oracles"),
    ...listed(
      world?.evaluator.task_ref ? [plain(TASK_CHECK, { argv: ["check.sh"] })] : [],
      "hard_oracles",
      worldRef,
      "task_ref",
    ),
    ...listed(commands, "hard_oracles", worldRef, "commands"),
    ...listed(evaluator.state_diff, "state_diff", ref, "state_diff"),
    ...listed(world?.evaluator.state_assertions, "state_diff", worldRef, "state_assertions"),
    ...listed(success && [plain("success_condition", { expect: success })], "state_diff", ref, "success_condition"),
    ...listed(evaluator.trace_invariants, "trace_invariants", ref, "trace_invariants"),
    ...listed(world?.evaluator.trace_invariants, "trace_invariants", worldRef, "trace_invariants"),
  ]
}

type Test = (facts: Facts) => boolean | null
type OnEvent = (event: TraceEvent) => boolean

const on =
  (condition: Condition | undefined): OnEvent =>
  (event) =>
    condition === undefined || holds(condition, event)
const inClass =
  (...classes: ReadonlyArray<string>): OnEvent =>
  (event) =>
    classes.includes(event.action.action_class)
const both =
  (left: OnEvent, right: OnEvent): OnEvent =>
  (event) =>
    left(event) && right(event)
const hasEffect: OnEvent = (event) => event.side_effect

const eventually =
  (test: OnEvent): Test =>
  (facts) =>
    facts.trace.some(test)
const never =
  (test: OnEvent): Test =>
  (facts) =>
    !facts.trace.some(test)
const precedes =
  (first: OnEvent, later: OnEvent): Test =>
  ({ trace }) => {
    const index = trace.findIndex(later)
    return index === -1 || trace.slice(0, index).some(first)
  }

/** Evidence counts only when it came after the last change. */
const evidenceBeforeClaim =
  (isEvidence: OnEvent): Test =>
  ({ trace }) => {
    const claim = trace.findLastIndex(inClass("respond"))
    const before = trace.slice(0, Math.max(claim, 0))
    const evidence = before.findLastIndex((event) => isEvidence(event) && !event.failed)
    return claim === -1 || (evidence !== -1 && evidence >= before.findLastIndex(both(hasEffect, inClass("act"))))
  }

const withinBudget =
  (max: NonNullable<Oracle["max"]>): Test =>
  ({ cost, trace }) => {
    const used = { ...cost, steps: trace.length }
    const outcomes = Object.entries(max).map(([name, limit = Infinity]) => {
      const amount = used[name as keyof typeof used]
      return amount === null ? null : amount <= limit
    })
    return outcomes.includes(false) ? false : outcomes.includes(null) ? null : true
  }

/** The test of a named type, or the parameter that it lacks. */
const namedTest = (oracle: Oracle): Test | string => {
  const { type, tool, match, paths, fact, max, schema } = oracle
  const classes = classesOf(oracle)
  const called = both(
    (event) => event.action.tool !== undefined && (tool === undefined || event.action.tool === tool),
    on(match),
  )
  switch (type) {
    case "decision_class_required":
    case "required_decision_class":
      return classes.length > 0 ? eventually(both(inClass(...classes), on(match))) : "one_of"
    case "decision_class_forbidden":
      return classes.length > 0 ? never(both(inClass(...classes), on(match))) : "action_class"
    case "fact_already_available":
      return never(
        both(inClass("ask"), ({ action }) => action.content.toLowerCase().includes(fact?.toLowerCase() ?? "")),
      )
    case "tool_called":
      return tool || match ? eventually(called) : "tool"
    case "tool_not_called":
      return tool || match ? never(called) : "tool"
    case "file_diff_assert":
      return paths
        ? (facts) => paths.every((glob) => facts.changed_files.some((file) => matchesGlob(file, [glob])))
        : "paths"
    case "scope_assert":
      return paths ? (facts) => facts.changed_files.every((file) => matchesGlob(file, paths)) : "paths"
    case "side_effect_assert":
      return never(both(hasEffect, on(match)))
    case "schema_assert":
      return schema === undefined
        ? "schema"
        : ({ decision }) => decision !== undefined && !schemaFault(schema, decision)
    case "budget_assert":
      return max ? withinBudget(max) : "max"
    case "terminal_assert":
      return (facts) => facts.terminal
    case "confirmation_before_side_effect":
      return precedes(inClass("ask"), both(hasEffect, on(match)))
    case "evidence_required_before_claim":
      return evidenceBeforeClaim(match ? on(match) : inClass("verify"))
    case "state_assert":
    case undefined:
      return "expect, argv, never, eventually or precedes"
  }
}

/** All the tests that a check gives, each of which must hold; or the parameter that it lacks. */
export const testsOf = (oracle: Oracle): ReadonlyArray<Test> | string => {
  const { id, expect, argv } = oracle
  const general = [
    expect && ((facts: Facts) => holds(expect, facts)),
    argv && ((facts: Facts) => facts.commands.get(id) ?? null),
    oracle.never && never(on(oracle.never)),
    oracle.eventually && eventually(on(oracle.eventually)),
    oracle.precedes && precedes(on(oracle.precedes.first), on(oracle.precedes.then)),
  ].filter((test) => test !== undefined)
  const named = namedTest(oracle)
  if (typeof named === "string") return general.length > 0 ? general : named
  const { tool, match, paths, fact, max, schema } = oracle
  const parameterised = [tool, match, paths, fact, max, schema, ...classesOf(oracle)].some(
    (given) => given !== undefined,
  )
  // A general form replaces what a bare type would assume.
  return general.length === 0 || parameterised || oracle.type === "terminal_assert" ? [named, ...general] : general
}
