import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Atlas, BoundChart } from "../../domain/emulator/closure/Atlas.js"
import { inventoryOf } from "../../domain/emulator/closure/Closure.js"
import { toYaml } from "../../domain/emulator/design/Draft.js"
import { fingerprintBytes } from "../../domain/emulator/fingerprint.js"
import {
  type DatasetName,
  datasetNames,
  datasetsOf,
  mayTrain,
  type TracedRun,
} from "../../domain/emulator/report/datasets.js"
import { comparisonFile, executionReport, type Reported } from "../../domain/emulator/report/eer.js"
import {
  type Execution,
  executionsOf,
  logRef,
  reportsFolder,
  runsFolder,
  runSummary,
  withoutEchoes,
} from "../../domain/emulator/report/executions.js"
import { nextRoute, summaryText } from "../../domain/emulator/report/summary.js"
import type { RunRow } from "../../domain/emulator/runtime/Run.js"
import type { Plan } from "../../domain/emulator/verdict/Plan.js"
import { type Comparison, recommend } from "../../domain/emulator/verdict/recommend.js"
import { settledRows } from "../../domain/experiment/Log.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import { readOptional } from "../files.js"
import { Store } from "../ports/Store.js"
import { jsonLinesText, jsonText, type Place, writeInto } from "./folder.js"
import { preferenceRef, readPreference, readTrace } from "./records.js"

export interface Logged {
  readonly place: Place
  readonly atlas: Atlas
  readonly plan: Plan
  readonly rows: ReadonlyArray<RunRow>
  readonly chartNamed: (task: string) => BoundChart
}

/** runs.jsonl only ever grows. */
const appendRuns = Effect.fnUntraced(function* ({ place, plan }: Logged, executions: ReadonlyArray<Execution>) {
  const file = join(place.folder, runsFolder(plan), "runs.jsonl")
  const written = new Set(((yield* readOptional(file)) ?? "").split("\n").map((line) => parseRecord(line)?.run_id))
  const append = yield* (yield* Store).appender(file)
  for (const execution of executions.filter(({ run_id }) => !written.has(run_id))) {
    const factor = plan.harnesses.find(({ id }) => id === execution.harness_id)?.factor ?? null
    yield* append(
      JSON.stringify({ schema: "emulator-run/v1", comparison_id: plan.comparison_id, factor, ...execution }),
      false,
    )
  }
}, Effect.scoped)

const writeDatasets = Effect.fnUntraced(function* (
  { place, atlas, plan, rows, chartNamed }: Logged,
  wanted: ReadonlyArray<DatasetName>,
) {
  if (wanted.length === 0) return []
  const runs = new Map<string, Array<TracedRun>>()
  for (const row of settledRows(rows).filter((row) => mayTrain(chartNamed(row.t), row))) {
    const trace = yield* readTrace(join(place.folder, logRef(plan)), row)
    runs.set(row.t, [...(runs.get(row.t) ?? []), { row, trace }])
  }
  const datasets = datasetsOf(atlas, plan, runs)
  const made = wanted.map((name) => ({
    name,
    rows: datasets[name].length,
    ref: datasets[name].length === 0 ? null : `datasets/${plan.comparison_id}/${name}.jsonl`,
  }))
  yield* writeInto(
    place,
    made.flatMap(({ name, ref }) => (ref === null ? [] : [[ref, jsonLinesText(datasets[name])] as const])),
    true,
  )
  return made
})

const preferencesOf = ({ place, plan }: Logged, { arm, charts }: Comparison) =>
  Effect.forEach(
    charts.filter(({ bound }) => bound.chart.evaluator.residual_judge.enabled),
    ({ bound: { chart } }) =>
      Effect.map(readPreference(place, preferenceRef(plan, arm.id, chart.chart_id)), (found) =>
        found ? [[chart.chart_id, found] as const] : [],
      ),
  ).pipe(Effect.map((found) => new Map(found.flat())))

/** Writes every report of an experiment from its log, with the datasets that the contract or the caller asks for. */
export const writeReports = Effect.fn("writeReports")(function* (
  logged: Logged,
  asked: ReadonlyArray<DatasetName> = [],
) {
  const record = { ...logged, rows: withoutEchoes(logged.rows) }
  const { place, atlas, plan, rows } = record
  const folder = reportsFolder(plan)
  const executions = executionsOf(atlas, plan, rows, record.chartNamed)
  yield* appendRuns(record, executions)
  const datasets = yield* writeDatasets(
    record,
    datasetNames.filter((name) => asked.includes(name) || atlas.contract.output[name]),
  )
  const inventory = jsonText(inventoryOf(atlas.closure))
  const reported: Reported = {
    atlas,
    plan,
    executions,
    inventory: { ref: `${folder}/closure-inventory.json`, fingerprint: fingerprintBytes(inventory) },
    datasets: Object.fromEntries(datasets.flatMap(({ name, ref }) => (ref === null ? [] : [[`${name}_ref`, ref]]))),
  }
  const comparisons = recommend(atlas, plan, settledRows(rows))
  const files = yield* Effect.forEach(
    comparisons,
    Effect.fnUntraced(function* (comparison) {
      const preferences = yield* preferencesOf(record, comparison)
      const file = comparisonFile(plan, comparison, preferences)
      yield* writeInto(
        place,
        [
          [`${folder}/${comparison.arm.id}/comparison.json`, jsonText(file)],
          [`${folder}/${comparison.arm.id}/eer.yaml`, toYaml(executionReport(reported, comparison, preferences))],
        ],
        true,
      )
      return file
    }),
  )
  const summary = summaryText(reported, comparisons, files)
  const lone =
    comparisons.length > 0
      ? []
      : [[`${folder}/eer.yaml`, toYaml(executionReport(reported, undefined, new Map()))] as const]
  yield* writeInto(
    place,
    [[reported.inventory.ref, inventory], ...lone, [`${folder}/summary.md`, `${summary}\n`]],
    true,
  )
  return {
    comparison_id: plan.comparison_id,
    log: join(place.folder, logRef(plan)),
    reports: join(place.folder, folder),
    run_summary: runSummary(executions),
    comparisons: files,
    datasets,
    next_route: nextRoute(reported, comparisons),
    summary,
  }
})

export type Reports = Effect.Effect.Success<ReturnType<typeof writeReports>>
