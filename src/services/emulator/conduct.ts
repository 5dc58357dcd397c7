import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type BoundChart, isHoldout } from "../../domain/emulator/closure/Atlas.js"
import type { Arm, CandidateArm } from "../../domain/emulator/closure/harnesses.js"
import { fingerprintValue, shortFingerprint } from "../../domain/emulator/fingerprint.js"
import { logRef, runsFolder } from "../../domain/emulator/report/executions.js"
import { RunResult, type RunRow } from "../../domain/emulator/runtime/Run.js"
import { stop } from "../../domain/emulator/Stop.js"
import {
  HOLDOUT_LOG,
  HoldoutUse,
  isRepeatable,
  isStart,
  type Plan,
  type PlannedArm,
} from "../../domain/emulator/verdict/Plan.js"
import { latestAttempts, settledRows, type Summary } from "../../domain/experiment/Log.js"
import type { Policy } from "../../domain/experiment/Policy.js"
import type { Slot } from "../../domain/experiment/Row.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import { LimitExceeded } from "../../domain/Refusal.js"
import type { WorkerCount } from "../../domain/settings/measurement.js"
import { count } from "../../domain/wording.js"
import { readLog } from "../experiment/readLog.js"
import { runExperiment } from "../experiment/runExperiment.js"
import { workersFor } from "../experiment/workersFor.js"
import { readOptional } from "../files.js"
import { Agent } from "../ports/Agent.js"
import { Host } from "../ports/Host.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { jsonText, type Place, writeInto } from "./folder.js"
import { runChart } from "./runChart.js"
import { conditionsFor, type Setting } from "./Setting.js"

export interface Spending {
  readonly parallel?: WorkerCount | undefined
  readonly maxRuns?: number | undefined
  readonly budgetUsd?: number | undefined
}

const isHoldoutUse = Schema.is(HoldoutUse)

const holdoutUses = ({ folder }: Place) =>
  Effect.map(readOptional(join(folder, HOLDOUT_LOG)), (text = "") =>
    text
      .split("\n")
      .map((line): unknown => parseRecord(line))
      .filter(isHoldoutUse),
  )

const planned = (arm: Arm | CandidateArm): PlannedArm => ({
  id: arm.id,
  fingerprint: arm.fingerprint,
  factor: arm.manifest.factor,
  affected_chart_tags: "written" in arm ? arm.written.affected_chart_tags : [],
  protected_chart_tags: "written" in arm ? arm.written.protected_chart_tags : [],
})

interface Wanted {
  readonly mode: Plan["mode"]
  readonly arms: readonly [Arm, ...Array<Arm>]
  readonly chartIds?: ReadonlyArray<string> | undefined
  readonly repeats?: number | undefined
  /** Whatever else decides which runs there are. */
  readonly variant?: unknown
}

/** The id follows from all that is frozen, so the same command continues its log and never rolls the dice again. */
export const freezePlan = Effect.fn("freezePlan")(function* (setting: Setting, wanted: Wanted) {
  const { atlas, isolation, place } = setting
  const { mode, arms } = wanted
  const { actor, comparison_policy: policy } = atlas.contract
  const conditions = conditionsFor(setting, actor)
  const agent = actor?.kind === "command" ? null : yield* (yield* Agent).identify(conditions)
  const unapplied = arms.find(
    ({ manifest: { runtime_config: config } }) =>
      config.reasoning_effort !== null || Object.keys(config.relevant_settings).length > 0,
  )
  if (agent && unapplied)
    return yield* stop(
      "comparison_drift",
      unapplied.ref,
      "runtime_config",
      "an agent is given only its model; put other settings in the harness's files",
    )

  const { permission_mode, rollout_env, setup } = conditions.environment
  const frozen = {
    mode,
    contract_fingerprint: atlas.fingerprint,
    runtime_fingerprint: fingerprintValue([
      (yield* Host).version,
      agent,
      isolation,
      permission_mode,
      rollout_env,
      setup,
      conditions.rollout_timeout_s,
    ]),
    harnesses: [planned(arms[0]), ...arms.slice(1).map(planned)] as const,
    repeats: wanted.repeats ?? (isRepeatable(atlas) ? policy.deterministic_repeats : policy.stochastic_repeats),
    isolation,
    chart_ids: wanted.chartIds?.toSorted() ?? null,
  }
  const comparison_id = `${mode === "compare" ? "cmp" : mode}-${shortFingerprint(fingerprintValue([frozen, wanted.variant ?? null]))}`
  const uses = yield* holdoutUses(place)
  // Once its log is deleted, even the same comparison would be a second look at the holdout.
  const { header } = yield* readLog(join(place.folder, logRef({ comparison_id })), RunResult)
  const atStart = isStart(header) ? header.plan.consumed_groups : uses.map(({ group_id }) => group_id)
  const others = uses.filter((use) => use.comparison_id !== comparison_id).map(({ group_id }) => group_id)
  const consumed_groups = [...new Set([...atStart, ...others])]
  const plan: Plan = { comparison_id, ...frozen, consumed_groups }
  return plan
})

/** Notes each holdout group once, before the first result on it can be read. */
const holdoutRecorder = Effect.fnUntraced(function* (place: Place, { comparison_id, harnesses }: Plan) {
  const store = yield* Store
  const noted = new Set((yield* holdoutUses(place)).map(({ group_id }) => group_id))
  const inTurn = yield* Effect.makeSemaphore(1)
  const candidate_fingerprints = harnesses.slice(1).map(({ fingerprint }) => fingerprint)
  return Effect.fnUntraced(
    function* (group_id: string) {
      if (noted.has(group_id)) return
      const append = yield* store.appender(join(place.folder, HOLDOUT_LOG))
      yield* append(JSON.stringify({ group_id, comparison_id, candidate_fingerprints } satisfies HoldoutUse))
      noted.add(group_id)
    },
    Effect.scoped,
    inTurn.withPermits(1),
  )
})

interface Undertaking<State> {
  readonly plan: Plan
  readonly arms: ReadonlyArray<Arm>
  readonly policy: Policy<State, RunRow, "complete">
  readonly chartNamed: (task: string) => BoundChart
  /** The runs known in advance, and how many more the policy may come to ask for. */
  readonly runs: number
  readonly furtherRuns?: number
  readonly summarize: (settled: ReadonlyArray<RunRow>) => Summary
}

/** Carries out a plan on the engine, or continues it. */
export const conduct = Effect.fn("conduct")(function* <State>(
  setting: Setting,
  undertaking: Undertaking<State>,
  spending: Spending,
) {
  const { atlas, place } = setting
  const { plan, arms, runs, furtherRuns = 0 } = undertaking
  const { measurement } = setting.settings
  const log = join(place.folder, logRef(plan))
  const earlier = latestAttempts((yield* readLog(log, RunResult)).rows)
  const paid = atlas.contract.actor?.kind !== "command"
  const maxRuns = spending.maxRuns ?? (paid ? Math.max(measurement.max_runs_per_cycle, earlier.size) : Infinity)
  if (runs > maxRuns) {
    return yield* new LimitExceeded({
      subject: `This plan of ${count(runs, "run")}`,
      limit: String(maxRuns),
      remedy: `Allow it with --max-runs ${runs}, or use fewer charts, candidates or repeats.`,
    })
  }
  const usd = paid ? (spending.budgetUsd ?? (measurement.budget_usd || null)) : null
  const takesTurns = atlas.charts.some(({ world }) =>
    world?.closure.assets.some(({ ref }) => ref.endsWith("/precondition.sh")),
  )
  const { workers } = yield* workersFor("rollouts", measurement.parallel, runs, takesTurns ? 1 : spending.parallel)
  yield* note(
    `${plan.comparison_id}: ${count(runs, "run")}, ${workers} at once${earlier.size > 0 ? `; ${earlier.size} are in the log already` : ""}`,
  )
  yield* writeInto(
    place,
    arms.map(({ id, manifest }) => [`${runsFolder(plan)}/harnesses/${id}.json`, jsonText(manifest)]),
    true,
  )
  const recordUse = yield* holdoutRecorder(place, plan)

  const perform = Effect.fnUntraced(function* ({ seq, task, arm, run }: Slot) {
    const before = earlier.get(seq)
    // The engine tries again whatever did not count, but leaving the chart's support was the actor's own choice.
    if (before?.status === "unsupported_counterfactual")
      return { result: { ...Schema.validateSync(RunResult)(before), cost_usd: null, tokens: null }, evidence: {} }
    const bound = undertaking.chartNamed(task)
    const attempt = yield* runChart(
      setting,
      bound,
      arms.find(({ id }) => id === arm)!,
      run,
    )
    if (isHoldout(bound) && attempt.result.status !== "runtime_error" && attempt.result.inventory_fingerprint !== null)
      yield* recordUse(bound.chart.split.group_id)
    return attempt
  })

  const outcome = yield* runExperiment({
    log,
    header: {
      kind: "emulator",
      title: `${atlas.contract.contract_id}: ${plan.mode}`,
      arms: arms.map(({ id }) => id),
      plan,
    },
    result: RunResult,
    policy: undertaking.policy,
    perform,
    limits: {
      workers,
      caps: { rollouts: Math.min(maxRuns, runs + furtherRuns), usd },
      retries: measurement.retries,
      backoffSeconds: measurement.retry_backoff_s,
      toleratedInvalid: Infinity,
    },
    summarize: ({ rows }) => undertaking.summarize(settledRows(rows)),
    resumeWith: `cortex emulator ${plan.mode} ${place.folder} … with the same options`,
  })
  if (outcome.stop === "budget" || outcome.stop === "unreliable")
    yield* note(
      `Stopped early, ${outcome.stop === "budget" ? "at the budget" : "since the agent keeps failing"}. The same command continues it.`,
    )
  return outcome.rows
})
