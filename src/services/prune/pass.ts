// A prune pass from its approval to its close.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { knownModel } from "../../domain/cycle/Baseline.js"
import { instant } from "../../domain/cycle/dates.js"
import { writeJson } from "../../domain/cycle/Edit.js"
import { costOf } from "../../domain/cycle/journal.js"
import { WrongState } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { inOrder, isOpen, nextInPass, type PrunePlan } from "../../domain/prune/Plan.js"
import { count, dollars } from "../../domain/wording.js"
import { runningExperiment } from "../cycle/findPhase.js"
import { journalEdit, readPlan, readState } from "../cycle/records.js"
import { applyChange, exclusively, finishInterruptedChange } from "../cycle/transaction.js"
import { jevSettings } from "../judge/jevSettings.js"
import { rowsToInherit, spendingOf } from "./spending.js"

const now = Effect.map(Clock.currentTimeMillis, instant)

const planIn = Effect.fnUntraced(function* (project: Project, ...wanted: ReadonlyArray<PrunePlan["status"]>) {
  const plan = yield* readPlan(project)
  if (plan !== undefined && wanted.includes(plan.status)) return plan
  return yield* new WrongState({
    problem: plan ? `The prune plan is ${plan.status}, not ${wanted.join(" or ")}.` : "There is no prune plan.",
    remedy: nextInPass(plan),
  })
})

/** The plan that may spend: approved, and for the model that is pinned now. */
export const approvedPlan = Effect.fnUntraced(function* (project: Project) {
  const plan = yield* planIn(project, "approved")
  const { model } = project.settings.baseline
  if ((knownModel(plan.model) ?? "") === model) return plan
  return yield* new WrongState({
    problem: `The plan was approved for ${knownModel(plan.model) ?? "the default model"}, and baseline.model has changed since.`,
    remedy: "Run `cortex prune cancel`, then plan again.",
  })
})

export const savePlan = (project: Project, plan: PrunePlan) =>
  Effect.as(applyChange(project, [writeJson(project.paths.prunePlan, plan)]), plan)

export const approvePlan = Effect.fn("approvePlan")(function* (project: Project) {
  const plan = yield* planIn(project, "proposed")
  const inherited_rows = yield* rowsToInherit(project, plan)
  return yield* savePlan(project, { ...plan, status: "approved", approved: yield* now, inherited_rows })
}, exclusively)

const refuseWhileRunning = Effect.fnUntraced(function* (project: Project) {
  if ((yield* runningExperiment(project))?.entry?.header.mode !== "replace") return
  yield* new WrongState({
    problem: "A prune measurement is still running.",
    remedy: "Wait for it to end, or stop its process first.",
  })
})

export const cancelPlan = Effect.fn("cancelPlan")(function* (project: Project) {
  const plan = yield* planIn(project, "proposed", "approved")
  yield* refuseWhileRunning(project)
  return yield* savePlan(project, { ...plan, status: "cancelled" })
}, exclusively)

/** Closes the pass, and remembers its model so that the next can tell a change. */
export const finishPass = Effect.fn("finishPass")(function* (project: Project) {
  const open = yield* planIn(project, "approved")
  const left = open.items.filter(isOpen).map(({ name }) => name)
  if (left.length > 0)
    return yield* new WrongState({ problem: `Not yet decided: ${left.join(", ")}.`, remedy: nextInPass(open) })
  const plan: PrunePlan = { ...open, status: "done", finished: yield* now }
  const { accounts, actual } = yield* spendingOf(project, open)
  const estimate = (accounts.some(({ kind }) => kind === "prune") && plan.group?.expected) || plan.estimate
  const state = yield* readState(project)
  yield* applyChange(project, [
    yield* journalEdit(project, "prune", {
      kind: `end of a ${plan.mode} pass`,
      items: plan.items.map(({ action, name, state }) => `${name} ${action ?? state}`).join(", "),
      cost: costOf(actual),
      estimate: `${count(estimate.rollouts, "rollout")}, ${dollars(estimate.cost_usd)}`,
    }),
    writeJson(project.paths.prunePlan, plan),
    writeJson(project.paths.state, {
      ...state,
      last_prune_model: knownModel(plan.model) ?? state.last_prune_model,
      last_prune_at: plan.finished,
    }),
  ])
  return plan
}, exclusively)

/** The plan as people see it: in working order, with what it has cost and what comes next. */
export const passStatus = Effect.fn("passStatus")(function* (project: Project) {
  yield* finishInterruptedChange(project)
  const plan = yield* readPlan(project)
  if (plan === undefined) return { status: "none" as const, next: nextInPass(plan) }
  return {
    ...plan,
    items: inOrder(plan.items, (yield* jevSettings(project)).enabled),
    actual: plan.approved ? (yield* spendingOf(project, plan)).actual : null,
    running: (yield* runningExperiment(project))?.progress ?? null,
    next: nextInPass(plan),
  }
})
export type PassStatus = Effect.Effect.Success<ReturnType<typeof passStatus>>
