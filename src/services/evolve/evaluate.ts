import { basename } from "node:path"
import * as Effect from "effect/Effect"
import { armOf, horizonFor } from "../../domain/evolve/Design.js"
import type { Header } from "../../domain/evolve/Header.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import type { Item } from "../../domain/routing/Item.js"
import { canLoad } from "../../domain/routing/reach.js"
import type { Candidate } from "../../domain/sequential/index.js"
import { shellWord } from "../../domain/shell.js"
import type { Task } from "../../domain/tasks/Task.js"
import { Executor } from "../ports/Executor.js"
import { conditionsOf } from "../../domain/experiment/Job.js"
import { selectTaskIds } from "../project/readTasks.js"
import { requireSoundRouting } from "../routing/checkRouting.js"
import { type Change, readChange, titleOf } from "./change.js"
import { claimLab, conduct } from "./conduct.js"
import { draftExperiment, freezeTasks, type RunOptions } from "./draft.js"
import { planGroupPrune } from "./groupPrune.js"
import { continuation, planAfresh, planSequential, provenAmong, sameQuestion } from "./planSequential.js"
import { precedentsOf } from "./precedents.js"
import { listResults } from "./results.js"

export interface EvaluateOptions extends RunOptions {
  /** Folders of `.evolve/candidate`. Several share one base arm. */
  readonly candidates?: ReadonlyArray<string> | undefined
  /** Live items to remove, or to swap for the one candidate. */
  readonly replace?: ReadonlyArray<string> | undefined
  /** The tasks that the candidates should help. Found by search when absent. */
  readonly theme?: ReadonlyArray<string> | undefined
}

const refuse = (problem: string, remedy: string) => new InvalidRequest({ problem, remedy })

/** The tasks in which this candidate may show a gain. */
const themeFor = (item: Item, tasks: ReadonlyArray<Task>, wanted: ReadonlyArray<string> | undefined) => {
  const open = tasks.filter((task) => !task.holdout && (wanted?.includes(task.id) ?? true) && canLoad(item, task))
  if (open.length > 0) return Effect.succeed(open.map(({ id }) => id))
  return Effect.fail(
    refuse(
      `The theme is empty: of ${wanted === undefined ? "all the tasks" : `tasks [${wanted.join(" ")}]`}, none passes preflight, is outside the holdout and can load ${item.name}.`,
      "Name tasks that the candidate should help with --theme, or add some with `cortex mine`.",
    ),
  )
}

const headerOf = (change: Change, left_out: Header["left_out"]) =>
  ({ ...change.header, kind: "evaluate", phase: "evaluate", title: titleOf(change), left_out }) as const

const planAddition = Effect.fn("planAddition")(function* (
  project: Project,
  change: Change,
  chosen: ReadonlyArray<Task>,
  options: EvaluateOptions,
) {
  const wanted = options.theme && (yield* selectTaskIds(project, options.theme))
  const { tasks, left_out } = yield* provenAmong(project, chosen)
  const entrants = yield* Effect.forEach(change.candidates, (candidate) =>
    Effect.map(themeFor(candidate.item, tasks, wanted), (open) => ({
      item: candidate.item,
      arm: armOf(candidate.item.name, change.candidates.length),
      harness: change.withCandidate(candidate),
      open,
    })),
  )
  const arms = { base: change.base, ...Object.fromEntries(entrants.map(({ arm, harness }) => [arm, harness])) }
  const draft = yield* draftExperiment(project, tasks, arms, headerOf(change, left_out), options)
  const earlier = yield* listResults(project)
  const same = yield* sameQuestion(project, earlier, draft, options)
  if (same !== undefined) return same

  const candidates: Array<Candidate> = []
  for (const { arm, item, open } of entrants) {
    const { binding, killedIn, tried } = yield* precedentsOf(project, earlier, draft.header, item.name)
    const untried = open.filter((id) => !tried.has(id))
    const precedent = binding ?? (untried.length === 0 ? killedIn : undefined)
    if (precedent !== undefined && entrants.length > 1) {
      return yield* refuse(
        `${item.name} already has an experiment that still stands: ${basename(precedent)}.`,
        `Leave it out. \`cortex evaluate ${shellWord(item.name)}\` gives or continues that one.`,
      )
    }
    const continued = precedent === undefined ? undefined : yield* continuation(project, draft, precedent, options)
    if (continued !== undefined) return continued
    const theme = wanted === undefined && tried.size === 0 ? [] : untried
    candidates.push({
      arm,
      tasks: tasks.map((task) => ({
        id: task.id,
        theme: theme.includes(task.id),
        reachable: canLoad(item, task),
        holdout: task.holdout,
      })),
    })
  }
  const horizon = horizonFor(draft.caps.rollouts / candidates.length, tasks.length, options.maxRuns !== undefined)
  return yield* planAfresh(project, earlier, draft, (common) => ({
    policy: "addition",
    ...common,
    horizon,
    candidates,
  }))
})

const planRemoval = Effect.fn("planRemoval")(function* (
  project: Project,
  change: Change,
  chosen: ReadonlyArray<Task>,
  options: EvaluateOptions,
) {
  const { tasks, left_out } = yield* provenAmong(project, chosen)
  const items = [...change.replaced, ...change.candidates.map(({ item }) => item)]
  const arms = { base: change.base, cand: change.withCandidate(change.candidates[0]) }
  const draft = yield* draftExperiment(project, tasks, arms, headerOf(change, left_out), options)
  return yield* planSequential(project, draft, options, (common) => ({
    policy: "removal",
    ...common,
    tasks: tasks.map((task) => ({ id: task.id, reachable: items.some((item) => canLoad(item, task)) })),
  }))
})

/** Makes every check that could refuse an evaluation, preflight included, and spends nothing. */
export const planEvaluation = Effect.fn("planEvaluation")(function* (project: Project, options: EvaluateOptions) {
  const { candidates = [], replace = [] } = options
  if (candidates.length + replace.length === 0) {
    return yield* refuse(
      "There is nothing to evaluate.",
      "Name a folder of .evolve/candidate, or a live item with --replace.",
    )
  }
  if (replace.length > 0 && candidates.length > 1) {
    return yield* refuse(
      "A swap with several candidates would change two factors at once.",
      "Give --replace one candidate, or none.",
    )
  }
  if (replace.length > 0 && options.theme !== undefined) {
    return yield* refuse("A removal or swap has no theme: it must hold on every task.", "Leave out --theme.")
  }
  const change = yield* readChange(project, candidates, replace)
  const tasks = yield* freezeTasks(project, options.tasks)
  for (const candidate of candidates.length > 0 ? candidates : [undefined]) {
    yield* requireSoundRouting(project, { candidate, replace, tasks })
  }
  // A missing agent should not have to wait for preflight.
  yield* (yield* Executor).venue(conditionsOf(project.settings))
  if (replace.length === 0) return yield* planAddition(project, change, tasks, options)
  if (candidates.length > 0 || change.replaced.length === 1) return yield* planRemoval(project, change, tasks, options)
  return yield* planGroupPrune(project, { ...options, items: change.replaced.map(({ name }) => ({ name })) })
})

/** From a candidate, or a removal, to its verdict, in as few rollouts as the evidence allows. */
export const evaluate = Effect.fn("evaluate")(function* (project: Project, options: EvaluateOptions) {
  yield* claimLab(project)
  return yield* conduct(project, yield* planEvaluation(project, options))
}, Effect.scoped)
