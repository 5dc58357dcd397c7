import * as Effect from "effect/Effect"
import { chartFinder } from "../../domain/emulator/closure/Atlas.js"
import { authorisationFindings, type Authorised, CANDIDATES_FOLDER } from "../../domain/emulator/closure/harnesses.js"
import { MAX_CANDIDATES } from "../../domain/emulator/contract/Request.js"
import type { DatasetName } from "../../domain/emulator/report/datasets.js"
import { EmulatorStopped, stop } from "../../domain/emulator/Stop.js"
import { chartPolicy, runnableCharts } from "../../domain/emulator/verdict/Plan.js"
import { recommend, summaryOf } from "../../domain/emulator/verdict/recommend.js"
import { settledRows } from "../../domain/experiment/Log.js"
import { conduct, freezePlan, type Spending } from "./conduct.js"
import { lockAtlas, type Place } from "./folder.js"
import { listCandidates } from "./harnesses.js"
import { frozenArms, openAtlas } from "./openAtlas.js"
import { consultJudge } from "./residualJudge.js"
import { settingOf } from "./Setting.js"
import { writeReports } from "./writeReports.js"

export interface CompareOptions extends Spending, Authorised {
  /** All of the atlas's when absent. */
  readonly candidates?: ReadonlyArray<string> | undefined
  readonly maxCandidates?: number | undefined
  readonly datasets?: ReadonlyArray<DatasetName> | undefined
}

/** Runs the baseline and each frozen candidate afresh on every chart, and recommends. It changes no live harness. */
export const compareHarnesses = Effect.fn("compareHarnesses")(function* (place: Place, options: CompareOptions = {}) {
  yield* lockAtlas(place)
  const atlas = yield* openAtlas(place)
  const ids = [...new Set(options.candidates ?? (yield* listCandidates(place)))].sort()
  const most = options.maxCandidates ?? MAX_CANDIDATES
  if (ids.length === 0)
    return yield* stop(
      "source_not_found",
      CANDIDATES_FOLDER,
      "",
      "there is no candidate; put its files in <name>/files there, and seal",
    )
  if (ids.length > most)
    return yield* stop(
      "multiple_factors",
      CANDIDATES_FOLDER,
      "",
      `${ids.length} candidates are over the limit of ${most}; name some with --candidates`,
    )
  const { baseline, candidates } = yield* frozenArms(place, atlas, ids)
  const findings = authorisationFindings(baseline, candidates, options)
  if (findings.length > 0) return yield* new EmulatorStopped({ findings })

  const setting = yield* settingOf(place, atlas)
  const arms = [baseline, ...candidates] as const
  const plan = yield* freezePlan(setting, { mode: "compare", arms })
  const charts = yield* runnableCharts(atlas, plan)
  const chartNamed = chartFinder(atlas)
  const rows = yield* conduct(
    setting,
    {
      plan,
      arms,
      chartNamed,
      policy: chartPolicy(charts, plan),
      runs: charts.length * arms.length * plan.repeats,
      summarize: (settled) => summaryOf(recommend(atlas, plan, settled)),
    },
    options,
  )
  for (const comparison of recommend(atlas, plan, settledRows(rows))) yield* consultJudge(setting, plan, comparison)
  return yield* writeReports({ place, atlas, plan, rows, chartNamed }, options.datasets)
}, Effect.scoped)
