import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import type { Design } from "../../domain/evolve/Design.js"
import { coversTasks, type Header } from "../../domain/evolve/Header.js"
import type { Plan } from "../../domain/evolve/Plan.js"
import { forecastOf } from "../../domain/evolve/policyOf.js"
import { scoreSequential } from "../../domain/evolve/scoreSequential.js"
import { knownTotal, settledRows } from "../../domain/experiment/Log.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import type { History } from "../../domain/sequential/index.js"
import { type Counts, noRuns, withRun } from "../../domain/stats/Counts.js"
import type { Task } from "../../domain/tasks/Task.js"
import { dollars } from "../../domain/wording.js"
import { note } from "../ports/Progress.js"
import { proveTasks } from "../preflight/proveTasks.js"
import { type Draft, freezeTasks, type RunOptions } from "./draft.js"
import { pastCosts } from "./pastCosts.js"
import { earlierAttempts, standingExperiments } from "./precedents.js"
import { planResumption } from "./resume.js"
import { listResults, readResults, readRows, type ResultsEntry } from "./results.js"

/** Those of these tasks that pass preflight, and why each of the others was left out. */
export const provenAmong = Effect.fn("provenAmong")(function* (project: Project, chosen: ReadonlyArray<Task>) {
  const proofs = yield* proveTasks(project, chosen)
  const faulty = proofs.filter(({ verdict }) => verdict !== "ok").map(({ reason, task }) => [task.id, reason] as const)
  const tasks = proofs.filter(({ verdict }) => verdict === "ok").map(({ task }) => task)
  if (tasks.length === 0) {
    return yield* new InvalidRequest({
      problem: `No task passes preflight. Task ${faulty[0]?.join(": ")}`,
      remedy: "Run `cortex preflight` to see why each one fails.",
    })
  }
  for (const [id, reason] of faulty) yield* note(`task ${id} is left out: ${reason}`)
  return { tasks, left_out: Object.fromEntries(faulty) }
})

export const provenTasks = (project: Project, ids: ReadonlyArray<string> | undefined) =>
  Effect.flatMap(freezeTasks(project, ids), (chosen) => provenAmong(project, chosen))

const RECENT_EXPERIMENTS = 20

/** What this very baseline scored before, in any arm of any experiment. */
const historyOf = Effect.fn("historyOf")(function* (now: Header, earlier: ReadonlyArray<ResultsEntry>) {
  const history: Record<string, Counts> = {}
  const related = earlier.filter(({ header }) =>
    Object.values(header.arm_fingerprints).includes(now.arm_fingerprints.base ?? ""),
  )
  for (const entry of related.slice(0, RECENT_EXPERIMENTS)) {
    const { header } = entry
    for (const { pass, t, v, valid } of yield* readRows(entry)) {
      const comparable =
        header.arm_fingerprints[v] === now.arm_fingerprints.base &&
        header.task_fingerprints[t] === now.task_fingerprints[t]
      if (valid === 1 && comparable) history[t] = withRun(history[t] ?? noRuns, pass === 1)
    }
  }
  return history
})

/** Asking again continues the earlier experiment, with a fresh allowance if it had used up its own. */
export const continuation = Effect.fn("continuation")(function* (
  project: Project,
  draft: Draft,
  file: string,
  options: RunOptions,
) {
  const results = yield* readResults(file)
  const asked = Object.keys(draft.header.candidates)
  const focus = asked.length === 1 && Object.keys(results.header.candidates).length > 1 ? asked[0] : undefined
  const score = scoreSequential(results, focus)
  const unmeasured = score.items.some(
    ({ name, summary }) => (focus ?? name) === name && summary?.cause === "TooManyInvalid",
  )
  const concluded = focus !== undefined && score.scorable && score.verdict !== "INCONCLUSIVE"
  if (results.end?.event === "done" || concluded) {
    if (!score.scorable || unmeasured) return undefined
    yield* note("This change was measured before under the same conditions, and that verdict stands.")
    return {
      ...draft,
      header: results.header,
      continues: file,
      expected: 0,
      atMost: 0,
      settled: true,
      focus,
    } satisfies Plan
  }
  const spent =
    results.end?.stop === "budget"
      ? { rollouts: settledRows(results.rows).length, usd: knownTotal(results.rows.map((row) => row.cost_usd)) ?? 0 }
      : undefined
  const plan = yield* planResumption(project, {
    file,
    parallel: options.parallel,
    maxRuns: spent ? spent.rollouts + draft.caps.rollouts : options.maxRuns,
    budgetUsd: spent && draft.caps.usd !== null ? spent.usd + draft.caps.usd : options.budgetUsd,
  })
  return { ...plan, focus, expected: Math.min(plan.atMost, score.further.rollouts) } satisfies Plan
})

/** The plan that continues or repeats an earlier experiment with these arms and tasks, if there is one. */
export const sameQuestion = Effect.fn("sameQuestion")(function* (
  project: Project,
  earlier: ReadonlyArray<ResultsEntry>,
  draft: Draft,
  options: RunOptions,
) {
  const same = (yield* standingExperiments(project, earlier, draft.header)).find(
    // A loss that was seen on one task is not undone by asking about others.
    ({ end, header }) =>
      coversTasks(header, draft.header) || (header.kind === "evaluate" && end?.summary?.verdict === "REJECT"),
  )
  const plan: Plan | undefined = same && (yield* continuation(project, draft, same.file, options))
  return plan
})

type DesignFor = (common: { readonly seed: number; readonly history: History }) => Design

/** Completes a draft with its policy's design, unless the same question was asked before. */
export const planSequential = Effect.fn("planSequential")(function* (
  project: Project,
  draft: Draft,
  options: RunOptions,
  designFor: DesignFor,
) {
  const earlier = yield* listResults(project)
  const continued = yield* sameQuestion(project, earlier, draft, options)
  return continued ?? (yield* planAfresh(project, earlier, draft, designFor))
})

/** A new experiment, unless its budget cannot answer it. */
export const planAfresh = Effect.fn("planAfresh")(function* (
  project: Project,
  earlier: ReadonlyArray<ResultsEntry>,
  draft: Draft,
  designFor: DesignFor,
) {
  const design = designFor({
    seed: yield* Random.nextIntBetween(0, 2 ** 31),
    history: yield* historyOf(draft.header, earlier),
  })
  const { expected, minimum } = forecastOf(design)
  const { caps } = draft
  if (caps.rollouts < minimum) {
    return yield* new InvalidRequest({
      problem: `A budget of ${caps.rollouts} rollouts cannot reach a verdict: even a clear result takes ${minimum}.`,
      remedy: `Raise --max-runs or measurement.max_runs_per_cycle; about ${expected} are expected.`,
    })
  }
  const price = caps.usd === null ? null : (yield* pastCosts(project)).cost_usd
  if (caps.usd !== null && price !== null && caps.usd < minimum * price) {
    return yield* new InvalidRequest({
      problem: `A budget of ${dollars(caps.usd)} cannot reach a verdict: even a clear result takes ${minimum} rollouts, about ${dollars(minimum * price)} here.`,
      remedy: `Raise --budget-usd; about ${dollars(expected * price)} is expected.`,
    })
  }
  const attempts = earlierAttempts(earlier, draft.header)
  const plan: Plan = {
    ...draft,
    header: { ...draft.header, design, earlier_attempts: attempts.length > 0 ? attempts : undefined },
    continues: undefined,
    expected: Math.min(expected, caps.rollouts),
    atMost: caps.rollouts,
  }
  return plan
})
