import * as Effect from "effect/Effect"
import { removalsOf, type Ruling, VerdictMismatch, WrongState } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { groupItems, type PrunePlan } from "../../domain/prune/Plan.js"
import { count } from "../../domain/wording.js"
import { planEdits, settleRemoval } from "../cycle/settleRemoval.js"
import { standingOf } from "../cycle/standing.js"
import { applyChange, changingItems, exclusively } from "../cycle/transaction.js"
import { claimLab } from "../evolve/conduct.js"
import { detach } from "../evolve/detach.js"
import type { RunOptions } from "../evolve/draft.js"
import { planGroupPrune, runGroupPrune } from "../evolve/groupPrune.js"
import { currentPlan } from "./oneByOne.js"
import { approvedPlan, passStatus, spendingOf } from "./pass.js"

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
 * already been run. The judge's order plays no part, since order can decide which of two overlapping items goes.
 */
const remainingTest = Effect.fn("remainingTest")(function* (project: Project, plan: PrunePlan) {
  const items = groupItems(plan)
  if (items.length === 0) return undefined
  const earlier = yield* groupTestOf(
    project,
    items.map(({ name }) => name),
  )
  const { accounts } = yield* spendingOf(project, plan)
  const isOwn = accounts.some(({ file }) => file === earlier?.file)
  if (earlier && isOwn && (earlier.finished || earlier.truncated) && !needsRerun(earlier)) return undefined

  const continues = earlier && (!earlier.finished || earlier.incomplete) ? earlier.file : undefined
  const spent = accounts.reduce((sum, { file, rollouts }) => sum + (file === continues ? 0 : rollouts), 0)
  const cap = (plan.group?.cap ?? plan.estimate).rollouts
  if (spent < cap) return { items, tasks: [...new Set(items.flatMap(({ tasks }) => tasks))], maxRuns: cap - spent }
  return yield* new WrongState({
    problem: `The ${count(cap, "rollout")} that were approved are spent.`,
    remedy: "Run `cortex prune cancel`, then plan and approve the rest.",
  })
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
  const test = yield* remainingTest(project, yield* exclusively(currentPlan(project), project))
  if (test !== undefined)
    yield* runGroupPrune(project, { parallel: options.parallel, budgetUsd: options.budgetUsd, ...test })
  yield* changingItems(settle(project), project)
  return yield* passStatus(project)
})

/** Makes every check that could refuse the pass, then leaves it to a detached `cortex prune run`. */
export const startPass = Effect.fn("startPass")(function* (
  project: Project,
  options: PassOptions & { readonly queue?: string | undefined } = {},
) {
  const { budgetUsd, parallel, queue } = options
  const test = yield* remainingTest(project, yield* exclusively(currentPlan(project), project))
  const planned =
    test &&
    (yield* Effect.scoped(
      Effect.zipRight(claimLab(project), planGroupPrune(project, { budgetUsd, parallel, ...test })),
    ))
  if (!planned?.atMost) return yield* runPass(project, options)
  const flags = Object.entries({ "--budget-usd": budgetUsd, "--parallel": parallel }).flatMap(([flag, value]) =>
    value === undefined ? [] : [flag, `${value}`],
  )
  return yield* detach(project, ["prune", "run", ...flags], { env: queue === undefined ? {} : { CORTEX_QUEUE: queue } })
})
