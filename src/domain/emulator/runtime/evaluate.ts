import { isDeepStrictEqual } from "node:util"
import * as Predicate from "effect/Predicate"
import { holds, valueAt } from "../contract/Condition.js"
import type { Episode } from "./Episode.js"
import { checksOf, type Facts, testsOf } from "./oracles.js"
import { type Cost, invalidEnvironment, type Judgment, notCounted, type OracleResult } from "./Run.js"

export interface Change {
  readonly path: string
  readonly before: unknown
  readonly after: unknown
}

export const diffStates = (before: unknown, after: unknown, path = ""): ReadonlyArray<Change> => {
  if (isDeepStrictEqual(before, after)) return []
  if (!Predicate.isRecord(before) || !Predicate.isRecord(after))
    return [{ path, before: before ?? null, after: after ?? null }]
  return Object.keys({ ...before, ...after }).flatMap((key) => {
    const pointer = `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`
    return diffStates(valueAt(before, pointer), valueAt(after, pointer), path + pointer)
  })
}

/** What only the runner knows about a run. */
export type Measured = { readonly cost: Cost } & Partial<Pick<Facts, "changed_files" | "commands">>

const applyChecks = ({ bound }: Episode, facts: Facts): ReadonlyArray<OracleResult> =>
  checksOf(bound).flatMap(({ oracle, stage }) => {
    const when = typeof oracle.when === "string" ? bound.chart.evaluator.labels[oracle.when] : oracle.when
    if (when !== undefined && !holds(when, facts)) return []
    const tests = testsOf(oracle)
    const outcomes = typeof tests === "string" ? [null] : tests.map((test) => test(facts))
    const passed = outcomes.includes(false) ? false : outcomes.includes(null) ? null : true
    return [{ id: oracle.id, stage, critical: oracle.critical, passed }]
  })

/** Validity, then support, then the checks. Nothing later repairs an earlier failure, and no score takes part. */
export const evaluate = (episode: Episode, measured: Measured): Judgment => {
  const { end = { _tag: "Ended", reason: "decision_emitted" }, events } = episode
  const last = events.at(-1)
  const support_result = last?.type ?? null
  if (end._tag !== "Ended") {
    return end._tag === "Invalid"
      ? invalidEnvironment(end.finding)
      : { ...notCounted("unsupported_counterfactual", end.finding.reason, end.finding), support_result }
  }
  const oracle_results: ReadonlyArray<OracleResult> = [
    ...(end.broke === undefined ? [] : [{ id: end.broke, stage: "support", critical: true, passed: false } as const]),
    ...applyChecks(episode, {
      decision: last?.action,
      before: episode.bound.world?.machine?.initial_state ?? null,
      after: episode.state,
      changed_files: [],
      commands: new Map(),
      trace: events,
      terminal: end.reason === "terminal_state",
      ...measured,
    }),
  ]
  const outcomes = oracle_results.map(({ passed }) => passed)
  const decided = outcomes.length > 0 && !outcomes.includes(null)
  const status = outcomes.includes(false) ? "hard_fail" : decided ? "pass" : "ambiguous"
  return { status, termination_reason: end.reason, support_result, oracle_results, finding: null }
}
