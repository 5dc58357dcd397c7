import * as Effect from "effect/Effect"
import type { Plan } from "../../domain/evolve/Plan.js"
import type { Project } from "../../domain/Project.js"
import { LimitExceeded } from "../../domain/Refusal.js"
import { liveHarness } from "../project/liveHarness.js"
import { claimLab, conduct } from "./conduct.js"
import { capsOf, draftExperiment, type RunOptions } from "./draft.js"
import { provenTasks } from "./planSequential.js"
import { sameFixedDesign } from "./resume.js"

export interface CalibrateOptions extends RunOptions {
  /** Rollouts for each task and arm. When absent, as many as the budget holds, up to `k.confirm`. */
  readonly k?: number | undefined
}

export const planCalibration = Effect.fn("planCalibration")(function* (project: Project, options: CalibrateOptions) {
  const { tasks, left_out } = yield* provenTasks(project, options.tasks)
  const { rollouts } = capsOf(project, options)
  const k =
    options.k ?? Math.max(1, Math.min(project.settings.measurement.k.confirm, Math.floor(rollouts / tasks.length / 2)))
  const jobs = tasks.length * k * 2
  if (jobs > rollouts) {
    return yield* new LimitExceeded({
      subject: `A calibration of ${jobs} rollouts`,
      limit: `${rollouts}`,
      remedy: "Raise --max-runs, or choose fewer --tasks.",
    })
  }
  const live = yield* liveHarness(project)
  const fields = {
    kind: "calibrate",
    phase: "calibrate",
    title: "the live harness against itself",
    k,
    jobs,
    left_out,
  } as const
  const draft = yield* draftExperiment(project, tasks, { base: live, cand: live }, fields, options)
  const plan: Plan = {
    ...draft,
    caps: { ...draft.caps, rollouts: jobs },
    continues: undefined,
    expected: jobs,
    atMost: jobs,
  }
  return (yield* sameFixedDesign(project, draft, options)) ?? plan
})

/** Runs the live harness against itself, to learn how noisy the suite is. Later evaluations are steered by its rows. */
export const calibrate = Effect.fn("calibrate")(function* (project: Project, options: CalibrateOptions = {}) {
  yield* claimLab(project)
  return yield* conduct(project, yield* planCalibration(project, options))
}, Effect.scoped)
