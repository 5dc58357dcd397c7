import * as Effect from "effect/Effect"
import { removalsOf, type Ruling, VerdictMismatch, WrongState } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { groupItems } from "../../domain/prune/Plan.js"
import { forecastGroupPrune } from "../../domain/sequential/groupPruneSummary.js"
import { planEdits, settleRemoval } from "../cycle/settleRemoval.js"
import { standingOf } from "../cycle/standing.js"
import { applyChange, changingItems, exclusively } from "../cycle/transaction.js"
import { claimLab, conduct } from "../evolve/conduct.js"
import { detach } from "../evolve/detach.js"
import type { RunOptions } from "../evolve/draft.js"
import { planGroupPrune } from "../evolve/groupPrune.js"
import { currentPlan } from "./oneByOne.js"
import { approvedPlan, passStatus } from "./pass.js"
import { allowanceOf, spendingOf, withinAllowance } from "./spending.js"

export type PassOptions = Pick<RunOptions, "budgetUsd" | "parallel">

/** The newest group test of exactly these items, while nothing that it rests on has changed. */
const groupTestOf = Effect.fnUntraced(function* (project: Project, names: ReadonlyArray<string>) {
  const standing = yield* standingOf(project, { replaced: names })
  const fits = standing?.ruling.kind === "prune" && standing.ruling.replaced.length === names.length
  return fits && standing.stale.length === 0 ? standing.ruling : undefined
})

const needsRerun = (ruling: Ruling) => removalsOf(ruling).every(({ verdict }) => verdict === "RERUN")

/**
 * The group test that the plan's open items need, within what is left of the approved cap. Nothing when it has
 * already been run; else the scope holds the lab. The judge's order plays no part, since order can
 * decide which of two overlapping items goes.
 */
const remainingTest = Effect.fn("remainingTest")(function* (project: Project, options: PassOptions) {
  const plan = yield* exclusively(currentPlan(project), project)
  const items = groupItems(plan)
  if (items.length === 0) return undefined
  const earlier = yield* groupTestOf(
    project,
    items.map(({ name }) => name),
  )
  const { accounts } = yield* spendingOf(project, plan)
  const isOwn = accounts.some(({ file }) => file === earlier?.file)
  if (earlier && isOwn && (earlier.finished || earlier.truncated) && !needsRerun(earlier)) return undefined

  const left = allowanceOf(project, plan, accounts, options.budgetUsd)
  const continues = earlier !== undefined && (!earlier.finished || earlier.incomplete)
  // A log of this pass may lack only its end record, which costs nothing.
  const needed = accounts.length === 0 || continues ? 0 : forecastGroupPrune({ seed: 0, items }).minimum
  if (!(continues && isOwn) && (left.rollouts < needed || (left.usd ?? Infinity) <= 0)) {
    return yield* new WrongState({
      problem: "Too little is left of what was approved to test the open items.",
      remedy: "Run `cortex prune cancel`, then plan and approve the rest.",
    })
  }
  const tasks = [...new Set(items.flatMap((item) => item.tasks))]
  yield* claimLab(project)
  return yield* withinAllowance(
    yield* planGroupPrune(project, { ...options, items, tasks, maxRuns: left.rollouts }),
    left,
  )
})

const settle = Effect.fnUntraced(function* (project: Project) {
  const names = groupItems(yield* approvedPlan(project)).map(({ name }) => name)
  if (names.length === 0) return
  const ruling = yield* groupTestOf(project, names)
  if (ruling === undefined) {
    return yield* new VerdictMismatch({
      problem: "The harness, the tasks or the settings changed during the measurement, so nothing was removed.",
      remedy: "Undo that change and run `cortex prune run` again, or cancel the pass.",
    })
  }
  if (needsRerun(ruling)) yield* applyChange(project, yield* planEdits(project, ruling, ""))
  else yield* settleRemoval(project, ruling)
})

/** Carries out the approved plan by group testing, and buries the items that were accepted together. Resumable. */
export const runPass = Effect.fn("runPass")(function* (project: Project, options: PassOptions = {}) {
  yield* Effect.scoped(
    Effect.flatMap(remainingTest(project, options), (test) => (test ? conduct(project, test) : Effect.void)),
  )
  yield* changingItems(settle(project), project)
  return yield* passStatus(project)
})

/** Makes every check that could refuse the pass, then leaves it to a detached `cortex prune run`. */
export const startPass = Effect.fn("startPass")(function* (
  project: Project,
  options: PassOptions & { readonly queue?: string | undefined } = {},
) {
  const { budgetUsd, parallel, queue } = options
  const planned = yield* Effect.scoped(remainingTest(project, options))
  if (!planned?.atMost) return yield* runPass(project, options)
  const flags = Object.entries({ "--budget-usd": budgetUsd, "--parallel": parallel }).flatMap(([flag, value]) =>
    value === undefined ? [] : [flag, `${value}`],
  )
  return yield* detach(project, ["prune", "run", ...flags], { env: queue === undefined ? {} : { CORTEX_QUEUE: queue } })
})
