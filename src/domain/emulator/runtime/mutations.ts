import * as Either from "effect/Either"
import type { Policy, Request } from "../../experiment/Policy.js"
import { decodeStrictly } from "../../files/decode.js"
import { type Atlas, type BoundChart, chartFinder } from "../closure/Atlas.js"
import { withValueAt } from "../contract/Condition.js"
import type { Oracle } from "../contract/Oracle.js"
import { Machine } from "../contract/World.js"
import { fingerprintValue, seededShare } from "../fingerprint.js"
import { type Finding, findingIn } from "../Stop.js"
import type { RunRow, Status } from "./Run.js"

/** For each declared dimension, the index of its value; null leaves it as the parent has it. */
export type Assignment = ReadonlyArray<number | null>

export const MUTABLE = /^\/(variables\/|(initial_state|noise|adversarial|seed)(\/|$))/

const chosen = ({ chart }: BoundChart, assignment: Assignment) =>
  chart.mutations.flatMap((mutation, dimension) => {
    const index = assignment[dimension] ?? null
    return index === null ? [] : [{ mutation, index, value: mutation.values[index] }]
  })

export const caseId = (parent: BoundChart, assignment: Assignment): string =>
  [parent.chart.chart_id, ...chosen(parent, assignment).map(({ mutation, index }) => `${mutation.id}=${index}`)].join(
    "~",
  )

const describeCase = (parent: BoundChart, assignment: Assignment) => {
  const applied = chosen(parent, assignment)
  return {
    values: Object.fromEntries(applied.map(({ mutation, value }) => [mutation.id, value])),
    label: applied.some(({ mutation }) => mutation.violates.length > 0) ? "negative" : "law_preserving",
  }
}

/** A designed child in its parent's group. Laws that it is declared to break are not held against the actor. */
export const childChart = (parent: BoundChart, assignment: Assignment): Either.Either<BoundChart, Finding> => {
  const applied = chosen(parent, assignment)
  if (applied.length === 0) return Either.right(parent)
  const { chart, world } = parent
  const { variables, ...changed } = applied.reduce<unknown>(
    (subject, { mutation, value }) => withValueAt(subject, mutation.path, value),
    { ...world?.machine, variables: chart.actor.variables },
  ) as { readonly variables: Record<string, unknown> }
  const broken = new Set(applied.flatMap(({ mutation }) => mutation.violates))
  const kept = (oracles: ReadonlyArray<Oracle>) => oracles.filter(({ id }) => !broken.has(id))
  const decoded = world?.machine ? decodeStrictly(Machine, parent.ref, changed) : Either.right(undefined)
  if (Either.isLeft(decoded))
    return Either.left(findingIn(parent.ref)("invalid_environment", "mutations", decoded.left.problems.join("; ")))
  const { evaluator } = chart
  return Either.right({
    ...parent,
    fingerprint: fingerprintValue([parent.fingerprint, describeCase(parent, assignment).values]),
    world: world && {
      ...world,
      machine: decoded.right,
      evaluator: {
        ...world.evaluator,
        state_assertions: kept(world.evaluator.state_assertions),
        trace_invariants: kept(world.evaluator.trace_invariants),
      },
    },
    chart: {
      ...chart,
      source: { ...chart.source, source_kind: chart.source.source_kind === "user_design" ? "user_design" : "mixed" },
      actor: { ...chart.actor, variables },
      evaluator: {
        ...evaluator,
        hard_oracles: kept(evaluator.hard_oracles),
        state_diff: kept(evaluator.state_diff),
        trace_invariants: kept(evaluator.trace_invariants),
        success_condition: broken.has("success_condition") ? undefined : evaluator.success_condition,
      },
      claim: { ...chart.claim, class: "diagnostic" },
    },
  })
}

/** The parent, each value alone, then up to `combinations` mixtures: all of them, or a seeded sample. */
export const casesOf = (parent: BoundChart, combinations: number): ReadonlyArray<Assignment> => {
  const sizes = parent.chart.mutations.map(({ values }) => values.length)
  const none = sizes.map((): number | null => null)
  const singles = sizes.flatMap((size, dimension) =>
    Array.from({ length: size }, (_, index) => none.with(dimension, index)),
  )
  const mixtures =
    sizes.reduce((product, size) => product * (size + 1), 1) <= 1 + singles.length + combinations
      ? sizes.reduce<Array<Assignment>>(
          (partial, size) =>
            partial.flatMap((start) => [null, ...Array(size).keys()].map((index) => [...start, index])),
          [[]],
        )
      : Array.from({ length: combinations }, (_, draw) =>
          sizes.map((size, dimension) => Math.floor(seededShare(parent.fingerprint, draw, dimension) * size)),
        )
  return [...new Map([none, ...singles, ...mixtures].map((assignment) => [assignment.join(), assignment])).values()]
}

/** Undoes each dimension in turn, and keeps it undone if the case still fails. Stops early at a case that has not been run. */
export const shrink = (
  assignment: Assignment,
  statusOf: (assignment: Assignment) => Status | undefined,
): { readonly minimal: Assignment } | { readonly needs: Assignment } => {
  for (const [dimension, index] of assignment.entries()) {
    if (index === null) continue
    const simpler = assignment.with(dimension, null)
    const status = statusOf(simpler)
    if (status === undefined) return { needs: simpler }
    if (status === "hard_fail") return shrink(simpler, statusOf)
  }
  return { minimal: assignment }
}

export interface Case {
  readonly parent: BoundChart
  readonly assignment: Assignment
}

const parseCase = (parentNamed: (id: string) => BoundChart, id: string): Case => {
  const [chartId = "", ...parts] = id.split("~")
  const parent = parentNamed(chartId)
  const indexes = new Map(parts.map((part) => part.split("=") as [string, string]))
  return {
    parent,
    assignment: parent.chart.mutations.map(({ id }) => (indexes.has(id) ? Number(indexes.get(id)) : null)),
  }
}

/** Runs the cases, then whatever shrinking their failures needs. */
export const mutationPolicy = (
  cases: ReadonlyArray<Case>,
  arm: string,
): Policy<ReadonlyMap<string, Status>, RunRow, "complete"> => {
  const ids = cases.map(({ parent, assignment }) => caseId(parent, assignment))
  const wanted = (statuses: ReadonlyMap<string, Status>, pending: ReadonlyArray<Request>) =>
    ids[statuses.size + pending.length] ??
    cases
      .flatMap(({ parent, assignment }, index) => {
        if (statuses.size < ids.length || statuses.get(ids[index] ?? "") !== "hard_fail") return []
        const shrunk = shrink(assignment, (simpler) => statuses.get(caseId(parent, simpler)))
        return "needs" in shrunk ? [caseId(parent, shrunk.needs)] : []
      })
      .find((id) => !pending.some(({ task }) => task === id))
  return {
    initial: new Map(),
    observe: (statuses, row) => new Map(statuses).set(row.t, row.status),
    verdict: (statuses) => (wanted(statuses, []) === undefined ? "complete" : undefined),
    next: (statuses, pending) => {
      const task = wanted(statuses, pending)
      return task === undefined ? undefined : { task, arm }
    },
  }
}

/** Finds a chart, or the child that a case's id describes. */
export const mutantFinder = (atlas: Atlas): ((id: string) => BoundChart) => {
  const parentNamed = chartFinder(atlas)
  return (id) => {
    const { parent, assignment } = parseCase(parentNamed, id)
    return Either.getOrThrow(childChart(parent, assignment))
  }
}

/** Every case that ran, and the smallest ones that still fail. */
export const mutationReport = (atlas: Atlas, settled: ReadonlyArray<RunRow>) => {
  const [parentNamed, childNamed] = [chartFinder(atlas), mutantFinder(atlas)]
  const statuses = new Map(settled.map(({ t, status }) => [t, status]))
  const minimal = new Set<string>()
  const cases = settled.map(({ t, status, oracle_results }) => {
    const { parent, assignment } = parseCase(parentNamed, t)
    const shrunk = status === "hard_fail" && shrink(assignment, (simpler) => statuses.get(caseId(parent, simpler)))
    if (shrunk && "minimal" in shrunk) minimal.add(caseId(parent, shrunk.minimal))
    return {
      chart_id: t,
      chart_fingerprint: childNamed(t).fingerprint,
      parent: parent.chart.chart_id,
      split_group: parent.chart.split.group_id,
      ...describeCase(parent, assignment),
      status,
      failed: oracle_results.filter(({ passed }) => passed === false).map(({ id }) => id),
    }
  })
  return { cases, minimal_failures: cases.filter(({ chart_id }) => minimal.has(chart_id)) }
}
