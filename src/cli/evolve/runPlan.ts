import * as Effect from "effect/Effect"
import type { Plan } from "../../domain/evolve/Plan.js"
import type { Project } from "../../domain/Project.js"
import { count, dollars, duration } from "../../domain/wording.js"
import { begin, claimLab, conduct } from "../../services/evolve/conduct.js"
import { detach } from "../../services/evolve/detach.js"
import { estimatePlan, type Estimate } from "../../services/evolve/estimatePlan.js"
import { readResults } from "../../services/evolve/results.js"
import type { Score } from "../../services/evolve/scoreResults.js"
import { openProject } from "../../services/project/openProject.js"
import { amount, parallel, toggle, whole } from "../framework/flags.js"
import { requiredExitCode } from "../framework/require.js"
import { lines } from "../framework/text.js"
import { queue, withExecutor } from "../queue/withExecutor.js"
import { renderScore } from "./renderScore.js"
import { requireVerdict } from "./verdicts.js"

/** The flags of every command that runs an experiment. */
export const runFlags = {
  maxRuns: whole("max-runs", "The most rollouts to spend"),
  budgetUsd: amount("budget-usd", "The most dollars to spend"),
  parallel,
  dryRun: toggle("dry-run", "Make every check, estimate the cost, and spend nothing"),
  detach: toggle("detach", "Run in the background, outliving this terminal"),
  require: requireVerdict,
  queue,
}

interface RunFlags {
  readonly parallel: number | "auto" | undefined
  readonly dryRun: boolean
  readonly detach: boolean
  readonly queue: string | undefined
}

interface Detached {
  readonly detached: true
  readonly file: string
  readonly pid: number
  readonly log: string
}

export type RunOutcome = Estimate | Detached | Score

/** Plans an experiment, then estimates it, runs it, or leaves it to a detached `cortex resume`. */
export const runPlan = <E, R>(flags: RunFlags, plan: (project: Project) => Effect.Effect<Plan, E, R>) =>
  Effect.gen(function* () {
    const project = yield* openProject()
    const started = yield* Effect.gen(function* () {
      yield* claimLab(project)
      const planned = yield* plan(project)
      if (flags.dryRun) return yield* estimatePlan(project, planned)
      return flags.detach && planned.atMost > 0 ? yield* begin(project, planned) : yield* conduct(project, planned)
    }).pipe(Effect.scoped, withExecutor(flags.queue))
    if (typeof started !== "string") return started as RunOutcome

    const child = yield* detach(
      project,
      ["resume", started, ...(flags.parallel === undefined ? [] : ["--parallel", `${flags.parallel}`])],
      {
        // In the environment, where other users cannot read its password.
        env: flags.queue === undefined ? {} : { CORTEX_QUEUE: flags.queue },
        started: Effect.map(readResults(started), ({ end, running }) => running || end?.event === "done"),
      },
    )
    return { detached: true, file: started, ...child } satisfies Detached
  })

const renderEstimate = ({ at_most, basis, continues, expected, kind, title, workers }: Estimate) => {
  const cost = ({ cost_usd, rollouts, seconds }: Estimate["expected"]) =>
    `${count(rollouts, "rollout")}, ${dollars(cost_usd)}, ${duration(seconds)}`
  return lines(
    `${kind}: OK - ${title}, ${workers} at a time; nothing was spent`,
    continues !== null && `continues  ${continues}`,
    `expected   ${cost(expected)}`,
    at_most.rollouts !== expected.rollouts && `at worst   ${cost(at_most)}`,
    `basis      ${basis}`,
  )
}

const renderOutcome = (outcome: RunOutcome): string => {
  if ("dry_run" in outcome) return renderEstimate(outcome)
  if (!("detached" in outcome)) return renderScore(outcome)
  return lines(
    `Running in the background as process ${outcome.pid}.`,
    `progress  ${outcome.log}`,
    `verdict   cortex score ${outcome.file}`,
  )
}

/** How every command that runs an experiment ends. */
export const experiment = {
  render: renderOutcome,
  exitCode: (outcome: RunOutcome, flags: { readonly require: ReadonlyArray<string> | undefined }) =>
    "verdict" in outcome ? requiredExitCode(outcome.verdict, flags.require) : 0,
}
