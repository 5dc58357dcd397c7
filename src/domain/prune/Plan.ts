import * as Schema from "effect/Schema"
import { shellWord } from "../shell.js"

const Figure = Schema.NullOr(Schema.Number)
const Remark = Schema.optional(Schema.NullOr(Schema.String))

export const Estimate = Schema.Struct({
  rollouts: Schema.Number,
  workers: Schema.Number,
  seconds: Schema.Number,
  tokens: Figure,
  cost_usd: Figure,
  per_rollout: Schema.Struct({ seconds: Schema.Number, tokens: Figure, cost_usd: Figure }),
  basis: Schema.String,
})
export type Estimate = typeof Estimate.Type

export const PlanItem = Schema.Struct({
  name: Schema.String,
  kind: Schema.String,
  tier: Schema.String,
  why: Remark,
  tasks: Schema.Array(Schema.String),
  tasks_basis: Remark,
  rollouts: Schema.Number,
  state: Schema.Literal("pending", "running", "decided", "skipped", "blocked"),
  verdict: Remark,
  results: Remark,
  note: Remark,
  action: Remark,
  jev_rank: Schema.optional(Figure),
  jev_confidence: Schema.optional(Figure),
})
export type PlanItem = typeof PlanItem.Type

/** `.evolve/prune-plan.json`. Items keep their original order; see `inOrder`. */
export const PrunePlan = Schema.Struct({
  version: Schema.Literal(1),
  created: Schema.String,
  status: Schema.Literal("proposed", "approved", "cancelled", "done"),
  mode: Schema.Literal("routine", "model-upgrade"),
  mode_reason: Remark,
  model: Remark,
  k: Schema.Number,
  max_items: Figure,
  items: Schema.Array(PlanItem),
  /** For measuring each item by a sweep of its own. */
  estimate: Estimate,
  /** For `prune run`, which tests them as a group. Without it, the estimate is the cap. */
  group: Schema.optional(
    Schema.Struct({
      expected: Estimate,
      cap: Estimate,
      /** `measurement.max_runs_per_cycle`, when the cap is above it. */
      overrides: Schema.optional(Schema.Number),
    }),
  ),
  approved: Remark,
  /** By results file, the rows that were there at approval, which this pass did not pay for. */
  inherited_rows: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Number })),
  finished: Remark,
  jev: Schema.optional(Schema.Unknown),
})
export type PrunePlan = typeof PrunePlan.Type

export const isOpen = ({ state }: PlanItem): boolean => state === "pending" || state === "running"

/** A blocked item is too large for a sweep of its own, which does not keep it out of the group. */
export const isGroupable = (item: PlanItem): boolean => isOpen(item) || item.state === "blocked"

/** What `prune run` tests. A plan without a group estimate never priced its blocked items. */
export const groupItems = (plan: PrunePlan): ReadonlyArray<PlanItem> =>
  plan.items.filter(plan.group ? isGroupable : isOpen)

/** Whether one sweep each would test the same items as the group, in fewer rollouts. */
export const sweepsAreCheaper = ({
  estimate,
  group,
  items,
}: Pick<PrunePlan, "estimate" | "group" | "items">): boolean =>
  items.every(({ state }) => state !== "blocked") && estimate.rollouts < (group?.expected.rollouts ?? 0)

/** Most doubted first while the judge is on and has scored every open item; otherwise as planned. */
export const inOrder = (items: ReadonlyArray<PlanItem>, judgeIsOn: boolean): ReadonlyArray<PlanItem> =>
  judgeIsOn && items.filter(isOpen).every((item) => typeof item.jev_rank === "number")
    ? items.toSorted((left, right) => (right.jev_rank ?? -1) - (left.jev_rank ?? -1))
    : items

export const updateItems = (
  plan: PrunePlan,
  changes: ReadonlyArray<Pick<PlanItem, "name"> & Partial<PlanItem>>,
): PrunePlan => ({
  ...plan,
  items: plan.items.map((item) => ({ ...item, ...changes.find(({ name }) => name === item.name) })),
})

/** The sweep that measures one item's removal by itself. */
export const sweepFor = ({ name, tasks }: PlanItem, k: number): string =>
  `cortex sweep --replace ${shellWord(name)} --tasks ${shellWord(tasks.join(" "))} --phase confirm --k ${k}`

export const nextInPass = (plan: PrunePlan | undefined): string => {
  if (plan?.status === "proposed")
    return "Approve the plan with `cortex prune approve`, or drop it with `cortex prune cancel`."
  if (plan?.status !== "approved") return "Make a plan with `cortex prune plan`."
  if (groupItems(plan).length === 0) return "Close the pass with `cortex prune finish`."
  const cheaper = sweepsAreCheaper(plan) ? " (or, in cheaper sweeps that prove less, `cortex prune next`)" : ""
  return `Carry the plan out with \`cortex prune run\`${cheaper}, or drop it with \`cortex prune cancel\`.`
}
