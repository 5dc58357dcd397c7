import * as Effect from "effect/Effect"
import { isHoldout } from "../../domain/emulator/closure/Atlas.js"
import { reportsFolder } from "../../domain/emulator/report/executions.js"
import { passSummary } from "../../domain/emulator/report/summary.js"
import {
  casesOf,
  childChart,
  mutantFinder,
  mutationPolicy,
  mutationReport,
} from "../../domain/emulator/runtime/mutations.js"
import { EmulatorStopped, stop } from "../../domain/emulator/Stop.js"
import { settledRows } from "../../domain/experiment/Log.js"
import { conduct, freezePlan } from "./conduct.js"
import { jsonText, lockAtlas, type Place, writeInto } from "./folder.js"
import { chartsNamed, openAtlas } from "./openAtlas.js"
import { loneArm, type RunOptions } from "./run.js"
import { settingOf } from "./Setting.js"
import { writeReports } from "./writeReports.js"

const DEFAULT_COMBINATIONS = 16

export interface MutateOptions extends Omit<RunOptions, "repeats" | "datasets"> {
  /** For each chart, how many cases may change several dimensions at once. */
  readonly combinations?: number | undefined
}

/** Runs one harness on each chart's declared variations, and shrinks those that it fails. */
export const mutateCharts = Effect.fn("mutateCharts")(function* (place: Place, options: MutateOptions = {}) {
  yield* lockAtlas(place)
  const atlas = yield* openAtlas(place)
  const parents = (options.charts ? yield* chartsNamed(atlas, options.charts.toSorted()) : atlas.charts).filter(
    (bound) => bound.chart.mutations.length > 0 && bound.chart.kind !== "observational" && !isHoldout(bound),
  )
  if (parents.length === 0)
    return yield* stop(
      "insufficient_evidence",
      place.root,
      "atlas.charts",
      "no such chart outside holdout declares mutations",
    )
  const combinations = options.combinations ?? DEFAULT_COMBINATIONS
  const cases = parents.flatMap((parent) => casesOf(parent, combinations).map((assignment) => ({ parent, assignment })))
  for (const { parent, assignment } of cases)
    yield* Effect.mapError(childChart(parent, assignment), (finding) => new EmulatorStopped({ findings: [finding] }))

  const arms = yield* loneArm(place, atlas, options.candidate)
  const setting = yield* settingOf(place, atlas)
  const chartIds = parents.map(({ chart }) => chart.chart_id)
  const plan = yield* freezePlan(setting, { mode: "mutate", arms, chartIds, repeats: 1, variant: combinations })
  const chartNamed = mutantFinder(atlas)
  const rows = yield* conduct(
    setting,
    {
      plan,
      arms,
      chartNamed,
      policy: mutationPolicy(cases, arms[0].id),
      runs: cases.length,
      furtherRuns: cases.reduce(
        (sum, { assignment }) => sum + assignment.filter((index) => index !== null).length ** 2,
        0,
      ),
      summarize: passSummary,
    },
    options,
  )
  const mutations = mutationReport(atlas, settledRows(rows))
  yield* writeInto(place, [[`${reportsFolder(plan)}/mutations.json`, jsonText(mutations)]], true)
  return { ...(yield* writeReports({ place, atlas, plan, rows, chartNamed })), ...mutations }
}, Effect.scoped)
