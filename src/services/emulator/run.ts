import * as Effect from "effect/Effect"
import { type Atlas, chartFinder } from "../../domain/emulator/closure/Atlas.js"
import type { DatasetName } from "../../domain/emulator/report/datasets.js"
import { passSummary } from "../../domain/emulator/report/summary.js"
import { chartPolicy, runnableCharts } from "../../domain/emulator/verdict/Plan.js"
import { conduct, freezePlan, type Spending } from "./conduct.js"
import { lockAtlas, type Place } from "./folder.js"
import { chartsNamed, frozenArms, openAtlas } from "./openAtlas.js"
import { settingOf } from "./Setting.js"
import { writeReports } from "./writeReports.js"

export interface RunOptions extends Spending {
  /** The baseline runs when absent. */
  readonly candidate?: string | undefined
  readonly charts?: ReadonlyArray<string> | undefined
  readonly repeats?: number | undefined
  readonly datasets?: ReadonlyArray<DatasetName> | undefined
}

export const loneArm = (place: Place, atlas: Atlas, candidate: string | undefined) =>
  Effect.map(
    frozenArms(place, atlas, candidate === undefined ? [] : [candidate]),
    ({ baseline, candidates }) => [candidates[0] ?? baseline] as const,
  )

/** Runs one frozen harness on the charts outside holdout. */
export const runHarness = Effect.fn("runHarness")(function* (place: Place, options: RunOptions = {}) {
  yield* lockAtlas(place)
  const atlas = yield* openAtlas(place)
  yield* chartsNamed(atlas, options.charts ?? [])
  const arms = yield* loneArm(place, atlas, options.candidate)
  const setting = yield* settingOf(place, atlas)
  const plan = yield* freezePlan(setting, { mode: "run", arms, chartIds: options.charts, repeats: options.repeats })
  const charts = yield* runnableCharts(atlas, plan)
  const chartNamed = chartFinder(atlas)
  const undertaking = {
    plan,
    arms,
    chartNamed,
    policy: chartPolicy(charts, plan),
    runs: charts.length * plan.repeats,
    summarize: passSummary,
  }
  const rows = yield* conduct(setting, undertaking, options)
  return yield* writeReports({ place, atlas, plan, rows, chartNamed }, options.datasets)
}, Effect.scoped)
