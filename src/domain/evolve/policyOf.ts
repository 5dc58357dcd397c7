import { fixedPlan, interleave, type Policy } from "../experiment/Policy.js"
import * as Sequential from "../sequential/index.js"
import { candidateOf, type Design, designOf } from "./Design.js"
import { type Header, taskIdsOf } from "./Header.js"
import { fired, type RolloutRow, visible } from "./Results.js"

/** Where one candidate, item or comparison stands. */
export interface Standing {
  readonly name: string
  readonly verdict: string
  readonly because: ReadonlyArray<string>
  /** Null for an item that was decided without a test of its own. */
  readonly summary: Sequential.Summary<string, string> | null
}

/** A policy over rows. Its state is its own affair. */
export interface Reading extends Policy<unknown, RolloutRow, unknown> {
  readonly standings: (state: unknown) => ReadonlyArray<Standing>
  readonly furtherRollouts: (state: unknown) => number
}

const observationOf = (header: Header, row: RolloutRow): Sequential.Observation => {
  const items = row.v === "base" ? header.replaced : [candidateOf(header, row.v)].filter(Boolean)
  // A comparison changes no single item, so there is no loading to see.
  const seen = header.kind !== "compare"
  return {
    task: row.t,
    arm: row.v,
    valid: row.valid === 1,
    pass: row.pass === 1,
    exposed: seen && row.visible ? visible(row, items) : null,
    loaded: seen && row.skills ? fired(row, items) : null,
    loadedItems: row.skills,
    tokens: row.tokens,
    costUsd: row.cost_usd,
    secs: row.secs,
  }
}

const reading = <State>(
  header: Header,
  policy: Policy<State, Sequential.Observation, unknown>,
  standings: (state: State) => ReadonlyArray<Standing>,
  further = (state: State) => standings(state).reduce((sum, { summary }) => sum + (summary?.furtherRollouts ?? 0), 0),
): Reading => ({
  initial: policy.initial,
  observe: (state, row) => policy.observe(state as State, observationOf(header, row)),
  verdict: (state) => policy.verdict(state as State),
  next: (state, pending) => policy.next(state as State, pending),
  standings: (state) => standings(state as State),
  furtherRollouts: (state) => further(state as State),
})

/** The policy that a start record describes. */
export const policyOf = (header: Header): Reading => {
  const design = designOf(header)
  const standing = (summary: Sequential.Summary<string, string>): Standing => ({
    name: design?.policy === "addition" ? candidateOf(header, summary.arm) : header.title,
    verdict: summary.verdict,
    because: summary.reasons,
    summary,
  })
  switch (design?.policy) {
    case undefined:
      return reading(
        header,
        fixedPlan(interleave(taskIdsOf(header), header.arms, header.k, header.order_seed)),
        () => [],
      )
    case "addition":
      return reading(header, Sequential.additionPolicy(design), (state) =>
        Sequential.summarizeAddition(state).map(standing),
      )
    case "removal":
      return reading(header, Sequential.removalPolicy(design), (state) => [
        standing(Sequential.summarizeRemoval(state)),
      ])
    case "comparison":
      return reading(header, Sequential.comparisonPolicy(design), (state) => [
        standing(Sequential.summarizeComparison(state)),
      ])
    case "group":
      return reading(
        header,
        Sequential.groupPrunePolicy(design),
        (state) => {
          const { confirmation, items } = Sequential.summarizeGroupPrune(state)
          return items.map(({ name, reason, verdict }) => ({
            name,
            verdict,
            because: [reason],
            summary: verdict === "ACCEPT" ? confirmation : null,
          }))
        },
        (state) => Sequential.summarizeGroupPrune(state).furtherRollouts,
      )
  }
}

export const forecastOf = (design: Design): Sequential.Forecast => {
  switch (design.policy) {
    case "addition":
      return Sequential.forecastAddition(design)
    case "removal":
      return Sequential.forecastRemoval(design)
    case "comparison":
      return Sequential.forecastComparison(design)
    case "group":
      return Sequential.forecastGroupPrune(design)
  }
}
