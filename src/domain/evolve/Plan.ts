import * as Schema from "effect/Schema"
import { layoutOf } from "../agent/layout.js"
import { Harness } from "../experiment/Harness.js"
import { Conditions } from "../experiment/Job.js"
import type { Caps } from "../experiment/Log.js"
import { itemsOf, withoutItems } from "../routing/Item.js"
import { decodeArm } from "../sequential/groupPrune.js"
import { Task } from "../tasks/Task.js"
import { designOf } from "./Design.js"
import type { Header } from "./Header.js"

/** What an experiment's rollouts are made from. Kept until its verdict, so that later edits cannot reach it. */
export const Inputs = Schema.Struct({
  conditions: Conditions,
  tasks: Schema.Array(Task),
  arms: Schema.Record({ key: Schema.String, value: Harness }),
})
export type Inputs = typeof Inputs.Type

export const inputsFile = (log: string): string => `${log.replace(/\.jsonl$/, "")}/inputs.json`

/** An experiment that has passed every check and spent nothing. */
export interface Plan {
  readonly header: Header
  readonly inputs: Inputs
  readonly caps: Caps
  /** The results file of the same question, when this plan continues it. */
  readonly continues: string | undefined
  /** That file already holds the verdict. */
  readonly settled?: boolean
  /** Rollouts still to run: as expected, and at worst. */
  readonly expected: number
  readonly atMost: number
}

/** Results files are named by the local time, as the original's are, and sort in the order in which they began. */
export const resultsName = (millis: number, phase: string, taken: ReadonlyArray<string>): string => {
  const local = new Date(millis - new Date(millis).getTimezoneOffset() * 60_000)
  const stamp = local.toISOString().slice(0, 19).replace(/[-:]/g, "")
  return taken.some((name) => name.startsWith(stamp))
    ? resultsName(millis + 1000, phase, taken)
    : `${stamp}-${phase}.jsonl`
}

/** An arm's harness. A group removal makes its arms as it goes, from the base. */
export const harnessOf = (header: Header, { arms, conditions }: Inputs, arm: string): Harness | undefined => {
  const design = designOf(header)
  if (design?.policy !== "group" || arms.base === undefined) return arms[arm]
  const removed = decodeArm(design, arm)
  const items = itemsOf(arms.base.files, layoutOf(conditions.agent)).filter(({ name }) => removed.includes(name))
  return { ...arms.base, files: withoutItems(arms.base.files, items) }
}
