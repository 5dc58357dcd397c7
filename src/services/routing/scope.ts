import * as Effect from "effect/Effect"
import { layoutOf } from "../../domain/agent/layout.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { candidateSource } from "../../domain/routing/candidate.js"
import { loadsOn, type Source } from "../../domain/routing/Item.js"
import { narrowerGlob } from "../../domain/routing/narrowing.js"
import { canLoad, footprintOf } from "../../domain/routing/reach.js"
import type { Task } from "../../domain/tasks/Task.js"
import { listFolder } from "../files.js"
import { jevSettings } from "../judge/jevSettings.js"
import { judgeRelevance } from "../judge/judgeRelevance.js"
import { readTasks } from "../project/readTasks.js"
import { findLive, liveItems, readCandidateFolder } from "./liveItems.js"

export interface ScopeOptions {
  readonly candidate?: string | undefined
  readonly replace?: ReadonlyArray<string> | undefined
  readonly tasks?: ReadonlyArray<string> | undefined
}

const ids = (tasks: ReadonlyArray<Task>) => tasks.map(({ id }) => id)

const scopeOf = Effect.fn("scopeOf")(function* (project: Project, source: Source, tasks: ReadonlyArray<Task>) {
  const { item } = source
  const reached = tasks.filter((task) => canLoad(item, task))
  const { kind, name, paths, tier } = item
  const facts = { name, kind, tier, paths, tasks: tasks.length, injected: ids(reached) }
  if (reached.length === 0) return { ...facts, relevance: null, unavailable: "it loads in no task" }
  const { model, reason, verdicts } = yield* judgeRelevance(project, source, reached)
  if (verdicts === null) return { ...facts, relevance: null, unavailable: reason }

  const about = reached.filter((_, index) => verdicts[index]?.relevant)
  const irrelevant = reached.filter((task) => !about.includes(task))
  const filesOf = (task: Task) => {
    const { created, existing, named } = footprintOf(task)
    return [...existing, ...created, ...named].filter((path) => loadsOn(item, path))
  }
  const floor = (yield* jevSettings(project)).settings.scope.relevance_floor
  const share = about.length / reached.length
  const relevance = {
    share,
    floor,
    below_floor: share < floor,
    about: ids(about),
    irrelevant: ids(irrelevant),
    would_invoke: kind === "skill" ? ids(reached.filter((_, index) => verdicts[index]?.invoked)) : null,
    narrower: narrowerGlob(about.map(filesOf), irrelevant.map(filesOf)),
    model,
  }
  return { ...facts, relevance, unavailable: null }
})

/** Which tasks each item would load into and, with the judge, how many of those are about it. Advice only. */
export const scope = Effect.fn("scope")(function* (project: Project, options: ScopeOptions = {}) {
  const { candidate, replace = [] } = options
  const waiting =
    replace.length > 0 ? [] : (yield* listFolder(project.paths.candidates)).filter((name) => !name.startsWith("."))
  const candidates = yield* Effect.forEach(candidate === undefined ? waiting : [candidate], (name) =>
    Effect.flatMap(readCandidateFolder(project, name), (bundle) =>
      candidateSource(name, bundle, layoutOf(project.settings.agent)),
    ),
  )
  const live = yield* liveItems(project)
  const replaced = yield* findLive(live.items, replace)
  const sources = [...candidates, ...live.sources.filter(({ item }) => replaced.includes(item))]
  if (sources.length === 0)
    return yield* new InvalidRequest({
      problem: "There is no candidate to scope.",
      remedy: "Name a live skill or rule with --replace, or write a candidate to .evolve/candidate/<name>/.",
    })
  // Globs must not be fitted to the tasks that are held out to test them.
  const tasks = (yield* readTasks(project, options.tasks)).filter(
    ({ holdout }) => options.tasks !== undefined || !holdout,
  )
  return { items: yield* Effect.forEach(sources, (source) => scopeOf(project, source, tasks)) }
})

export type Scope = Effect.Effect.Success<ReturnType<typeof scopeOf>>
