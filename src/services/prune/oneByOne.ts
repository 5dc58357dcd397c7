// Carrying a plan out by hand: one sweep for each item, each decided before the next starts.
import * as Effect from "effect/Effect"
import {
  removalsOf,
  resultsPath,
  type Ruling,
  settles,
  VerdictMismatch,
  WrongState,
} from "../../domain/cycle/Ruling.js"
import { shellWord } from "../../domain/shell.js"
import type { Project } from "../../domain/Project.js"
import { groupItems, inOrder, isOpen, nextInPass, sweepFor, updateItems } from "../../domain/prune/Plan.js"
import { runningExperiment } from "../cycle/findPhase.js"
import { liveItems } from "../routing/liveItems.js"
import { planEdits, settleRemoval } from "../cycle/settleRemoval.js"
import { objection, standingOf } from "../cycle/standing.js"
import { applyChange, exclusively } from "../cycle/transaction.js"
import { jevSettings } from "../judge/jevSettings.js"
import { approvedPlan, savePlan } from "./pass.js"

const verdictOn = (ruling: Ruling, name: string) =>
  ruling.candidate === null ? (removalsOf(ruling).find((item) => item.name === name)?.verdict ?? "") : ""

/** The approved plan, with items that someone has since removed marked as skipped. */
export const currentPlan = Effect.fnUntraced(function* (project: Project) {
  const plan = yield* approvedPlan(project)
  const live = new Set((yield* liveItems(project)).items.map(({ name }) => name))
  const gone = groupItems(plan).filter((item) => !live.has(item.name))
  if (gone.length === 0) return plan
  return yield* savePlan(
    project,
    updateItems(
      plan,
      gone.map(({ name }) => ({ name, state: "skipped", note: "it is no longer live" })),
    ),
  )
})

/** The item in hand, and the command that moves it on. `item` is null when none is left. */
export const nextItem = Effect.fn("nextItem")(function* (project: Project) {
  const plan = yield* currentPlan(project)
  const open = inOrder(plan.items, (yield* jevSettings(project)).enabled).filter(isOpen)
  const item = open.find(({ state }) => state === "running") ?? open[0]
  if (item === undefined) return { item: null, step: "finish", command: "cortex prune finish" }
  if (item.state === "pending") yield* savePlan(project, updateItems(plan, [{ name: item.name, state: "running" }]))

  const about = { item: item.name, kind: item.kind, tasks: item.tasks, rollouts: item.rollouts }
  if (yield* runningExperiment(project)) return { ...about, step: "wait", command: "cortex prune status" }
  const standing = yield* standingOf(project, { replaced: [item.name] })
  const verdict = standing?.stale.length === 0 ? verdictOn(standing.ruling, item.name) : ""
  if (standing === undefined || !settles(verdict)) return { ...about, step: "sweep", command: sweepFor(item, plan.k) }
  const name = shellWord(item.name)
  const command = verdict === "ACCEPT" ? `cortex bury ${name} --from live` : `cortex prune record ${name} ${verdict}`
  return { ...about, step: "decide", verdict, results: resultsPath(standing.ruling), command }
}, exclusively)

/** Marks an item with its recorded verdict. A claimed verdict must be that one. Removes nothing. */
export const recordItem = Effect.fn("recordItem")(function* (
  project: Project,
  { name, verdict: claim }: { readonly name: string; readonly verdict?: string | undefined },
) {
  const plan = yield* approvedPlan(project)
  const item = plan.items.find((each) => each.name === name)
  if (item === undefined)
    return yield* new WrongState({
      problem: `"${name}" is not in the prune plan.`,
      remedy: "See `cortex prune status`.",
    })
  if (item.state === "decided" && (claim ?? item.verdict) === item.verdict)
    return { name, verdict: item.verdict, next: nextInPass(plan) }

  const standing = yield* standingOf(project, { replaced: [name] })
  const verdict = standing === undefined ? "" : verdictOn(standing.ruling, name)
  const problem = objection(
    `removing ${name}`,
    standing,
    () => (settles(verdict) || verdict === "RERUN") && (claim ?? verdict) === verdict,
  )
  if (standing === undefined || problem !== undefined)
    return yield* new VerdictMismatch({
      problem: `Cannot record ${claim ?? "it"}: ${problem}.`,
      remedy: "`cortex prune next` says what to run.",
    })

  // The burial of an accepted item writes the journal's entry.
  const awaitsBurial = removalsOf(standing.ruling).some((each) => each.verdict === "ACCEPT")
  if (awaitsBurial || verdict === "RERUN")
    yield* applyChange(project, yield* planEdits(project, standing.ruling, "accepted, not yet buried"))
  else yield* settleRemoval(project, standing.ruling)
  return {
    name,
    verdict,
    next:
      verdict === "ACCEPT"
        ? `Remove it with \`cortex bury ${shellWord(name)} --from live\`.`
        : "Go on with `cortex prune next`.",
  }
}, exclusively)
