import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import * as Record from "effect/Record"
import { layoutOf } from "../../domain/agent/layout.js"
import { armFingerprint, sweepHash, taskFingerprint } from "../../domain/evolve/fingerprints.js"
import { Header, thresholdsOf } from "../../domain/evolve/Header.js"
import type { Inputs } from "../../domain/evolve/Plan.js"
import { conditionsOf } from "../../domain/experiment/Job.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { itemsOf } from "../../domain/routing/Item.js"
import type { WorkerCount } from "../../domain/settings/measurement.js"
import { hashTasks, type Task } from "../../domain/tasks/Task.js"
import { workersFor } from "../experiment/workersFor.js"
import { Executor } from "../ports/Executor.js"
import { Git } from "../ports/Git.js"
import { Store } from "../ports/Store.js"
import { readTasks } from "../project/readTasks.js"

/** What every command that runs an experiment takes. */
export interface RunOptions {
  /** All tasks when absent. */
  readonly tasks?: ReadonlyArray<string> | undefined
  readonly parallel?: WorkerCount | undefined
  /** In place of `measurement.max_runs_per_cycle`. */
  readonly maxRuns?: number | undefined
  /** In place of `measurement.budget_usd`. */
  readonly budgetUsd?: number | undefined
}

/** The chosen tasks as they stand between preflights, each with a commit that exists. */
export const freezeTasks = Effect.fn("freezeTasks")(function* (
  project: Project,
  ids: ReadonlyArray<string> | undefined,
) {
  const settled = (yield* Store).lock(project.paths.tasksLock, {
    activity: "a preflight",
    shared: true,
    waitMs: 900_000,
  })
  const tasks = yield* Effect.scoped(Effect.zipRight(settled, readTasks(project, ids)))
  if (tasks.length === 0) {
    return yield* new InvalidRequest({
      problem: "There are no tasks to measure on.",
      remedy: "Make some from the repository's history with `cortex mine`.",
    })
  }
  yield* (yield* Git).resolve(
    project.root,
    tasks.map(({ baseSha }) => baseSha),
  )
  return tasks
})

export const capsOf = ({ settings: { measurement } }: Project, options: RunOptions) => ({
  rollouts: options.maxRuns ?? measurement.max_runs_per_cycle,
  usd: options.budgetUsd ?? (measurement.budget_usd || null),
})

/** Checks that the agent can run, and fingerprints all that a verdict will rest on. */
export const draftExperiment = Effect.fn("draftExperiment")(function* (
  project: Project,
  tasks: ReadonlyArray<Task>,
  arms: Inputs["arms"],
  fields: Partial<Header> & Pick<Header, "kind" | "phase" | "title">,
  options: RunOptions,
) {
  const conditions = conditionsOf(project.settings)
  const executor = yield* Executor
  const { agent, isolation } = yield* executor.venue(conditions)
  const remote = (yield* executor.remoteSlots) !== undefined
  const caps = capsOf(project, options)
  if (caps.usd !== null && !agent.reportsCost) {
    return yield* new InvalidRequest({
      problem: `The ${agent.name} agent does not report its cost, so a budget in dollars cannot be kept.`,
      remedy: "Cap the experiment with --max-runs instead.",
    })
  }
  const layout = layoutOf(project.settings.agent)
  const parallel = yield* workersFor(
    "rollouts",
    project.settings.measurement.parallel,
    fields.jobs ?? caps.rollouts,
    options.parallel,
  )
  const byTask = (value: (task: Task) => string) => Object.fromEntries(tasks.map((task) => [task.id, value(task)]))
  const fingerprints = {
    arm_fingerprints: Record.map(arms, (harness) => armFingerprint(harness, conditions, agent, isolation)),
    task_fingerprints: byTask(taskFingerprint),
  }
  const thresholds = thresholdsOf(project.settings)
  const holdout = tasks.filter((task) => task.holdout).map(({ id }) => id)
  const header = Header.make({
    arms: Object.keys(arms),
    tasks: tasks.map(({ id }) => id).join(" "),
    planned: tasks.map(({ id }) => id),
    task_titles: byTask(({ title }) => title),
    tasks_hash: hashTasks(tasks),
    holdout,
    harness_base: arms.base ? sweepHash(arms.base, layout) : null,
    harness_cand: arms.cand ? sweepHash(arms.cand, layout) : null,
    always_on_chars: itemsOf(arms.base?.files ?? [], layout).reduce((chars, item) => chars + item.alwaysChars, 0),
    model: arms.base?.model || "default",
    cli_version: agent.version,
    agent,
    isolation,
    thresholds,
    workers: parallel.workers,
    order_seed: remote ? yield* Random.nextIntBetween(0, 2 ** 31) : undefined,
    ...fingerprints,
    candidate_kind: "",
    ...fields,
  })
  return {
    header: { ...header, parallel: remote ? undefined : parallel } as Header,
    inputs: { conditions, tasks, arms } satisfies Inputs,
    caps,
  }
})
export type Draft = Effect.Effect.Success<ReturnType<typeof draftExperiment>>
