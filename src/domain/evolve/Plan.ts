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
  /** The candidate that was asked about, when that file holds others too. */
  readonly focus?: string | undefined
  /** Rollouts still to run: as expected, and at worst. */
  readonly expected: number
  readonly atMost: number
}

const STAMP = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)-.*/

/**
 * Results files are named by the local time, as the original's are. They sort in the order in which they began, even
 * when the clock or the time zone has gone back.
 */
export const resultsName = (millis: number, phase: string, taken: ReadonlyArray<string>): string => {
  const begun = taken.map((name) => (STAMP.test(name) && Date.parse(name.replace(STAMP, "$1-$2-$3T$4:$5:$6Z"))) || 0)
  const local = new Date(
    begun.reduce((time, other) => Math.max(time, other + 1000), millis - new Date(millis).getTimezoneOffset() * 60_000),
  )
  const stamp = local.toISOString().slice(0, 19).replace(/[-:]/g, "")
  return `${stamp}-${phase}.jsonl`
}

/** An arm's harness. A group removal makes its arms as it goes, from the base. */
export const harnessOf = (header: Header, { arms, conditions }: Inputs, arm: string): Harness | undefined => {
  const design = designOf(header)
  if (design?.policy !== "group" || arms.base === undefined) return arms[arm]
  const removed = decodeArm(design, arm)
  const items = itemsOf(arms.base.files, layoutOf(conditions.agent)).filter(({ name }) => removed.includes(name))
  return { ...arms.base, files: withoutItems(arms.base.files, items) }
}
