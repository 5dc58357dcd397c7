import { basename } from "node:path"
import * as Effect from "effect/Effect"
import { taskFingerprint } from "../../domain/evolve/fingerprints.js"
import { type Header, sharesArms, thresholdsOf } from "../../domain/evolve/Header.js"
import type { Plan } from "../../domain/evolve/Plan.js"
import { scoreSweep, tallyTasks } from "../../domain/evolve/scoreSweep.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest, LimitExceeded } from "../../domain/Refusal.js"
import { count } from "../../domain/wording.js"
import { readTasks } from "../project/readTasks.js"
import { requireSoundRouting } from "../routing/checkRouting.js"
import { requireBrokenStates } from "./brokenState.js"
import { readChange, titleOf } from "./change.js"
import { claimLab, conduct, jobOf } from "./conduct.js"
import { draftExperiment, freezeTasks, type RunOptions } from "./draft.js"
import { sameFixedDesign } from "./resume.js"
import { listResults, readResults, type ResultsEntry } from "./results.js"

export interface SweepOptions extends RunOptions {
  readonly candidate?: string | undefined
  readonly replace?: ReadonlyArray<string> | undefined
  /** A confirm when absent. */
  readonly phase?: "screen" | "confirm" | "recheck" | undefined
  readonly k?: number | undefined
}

/** The tallies of the last scorable confirm of this change, which already hold those before it. */
const earlierEvidence = Effect.fn("earlierEvidence")(function* (
  project: Project,
  earlier: ReadonlyArray<ResultsEntry>,
) {
  for (const { file, header } of earlier) {
    const results = yield* readResults(file)
    if (!scoreSweep(results, thresholdsOf(project.settings)).scorable) continue
    const current = new Map((yield* readTasks(project)).map((task) => [task.id, taskFingerprint(task)]))
    const tallies = [...tallyTasks(results, header.pooled?.tasks)].filter(
      ([id]) => current.has(id) && current.get(id) === header.task_fingerprints[id],
    )
    const fingerprints = Object.fromEntries(tallies.map(([id]) => [id, current.get(id) ?? ""]))
    if (tallies.length > 0)
      return {
        fingerprints,
        files: [...(header.pooled?.files ?? []), basename(file)],
        tasks: Object.fromEntries(tallies),
      }
  }
  return undefined
})

/** Makes every check that could refuse a fixed-design sweep, and spends nothing. */
export const planSweep = Effect.fn("planSweep")(function* (project: Project, options: SweepOptions) {
  const { candidate, phase = "confirm", replace = [] } = options
  if (candidate === undefined && replace.length === 0) {
    return yield* new InvalidRequest({
      problem: "A sweep needs a change to measure.",
      remedy: "Give --candidate, --replace or both.",
    })
  }
  if (phase === "recheck" && replace.length > 0) {
    return yield* new InvalidRequest({ problem: "A removal or swap has no recheck.", remedy: "Use --phase confirm." })
  }
  const change = yield* readChange(project, candidate === undefined ? [] : [candidate], replace)
  const tasks = yield* freezeTasks(project, options.tasks)
  // A recheck's tasks were exposed in its confirm, whatever their fixes predict.
  yield* requireSoundRouting(project, {
    candidate,
    replace,
    tasks: phase === "recheck" ? yield* readTasks(project) : tasks,
  })

  const k = options.k ?? project.settings.measurement.k[phase === "screen" ? "screen" : "confirm"]
  const jobs = tasks.length * k * 2
  const arms = { base: change.base, cand: change.withCandidate(change.candidates[0]) }
  const draft = yield* draftExperiment(
    project,
    tasks,
    arms,
    { ...change.header, kind: "sweep", title: titleOf(change), phase, k, jobs },
    options,
  )
  if (jobs > draft.caps.rollouts) {
    return yield* new LimitExceeded({
      subject: `A sweep of ${jobs} rollouts (${count(tasks.length, "task")} x k=${k} x 2)`,
      limit: `${draft.caps.rollouts} (max_runs_per_cycle)`,
      remedy:
        "Raise measurement.max_runs_per_cycle, choose fewer --tasks, or use `cortex evaluate`, which stops early.",
    })
  }

  const unfinished = yield* sameFixedDesign(project, draft, options)
  if (unfinished !== undefined) return unfinished

  const earlier = (yield* listResults(project)).filter(({ header }) => sharesArms(header, draft.header))

  const cells = tasks.map(({ id }) => draft.header.arms.map((arm) => jobOf(project, draft, { task: id, arm })))
  yield* requireBrokenStates(project, cells, draft.header.workers)
  const pooled = phase === "confirm" ? yield* earlierEvidence(project, earlier) : undefined
  const header: Header = {
    ...draft.header,
    pooled: pooled && { files: pooled.files, tasks: pooled.tasks },
    task_fingerprints: { ...pooled?.fingerprints, ...draft.header.task_fingerprints },
  }
  const plan: Plan = {
    ...draft,
    header,
    caps: { ...draft.caps, rollouts: jobs },
    continues: undefined,
    expected: jobs,
    atMost: jobs,
  }
  return plan
})

/** Runs every task k times with and without a change, and scores it by the gates. */
export const sweep = Effect.fn("sweep")(function* (project: Project, options: SweepOptions) {
  yield* claimLab(project)
  return yield* conduct(project, yield* planSweep(project, options))
}, Effect.scoped)
