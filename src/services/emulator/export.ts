import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { DatasetName } from "../../domain/emulator/report/datasets.js"
import { logRef } from "../../domain/emulator/report/executions.js"
import { mutantFinder } from "../../domain/emulator/runtime/mutations.js"
import { RunResult } from "../../domain/emulator/runtime/Run.js"
import { stop } from "../../domain/emulator/Stop.js"
import { isStart } from "../../domain/emulator/verdict/Plan.js"
import { readLog } from "../experiment/readLog.js"
import { listFolder } from "../files.js"
import { lockAtlas, type Place } from "./folder.js"
import { openAtlas } from "./openAtlas.js"
import { writeReports } from "./writeReports.js"

export interface ExportOptions {
  /** The newest experiment when absent. */
  readonly id?: string | undefined
  readonly datasets?: ReadonlyArray<DatasetName> | undefined
}

/** Writes an experiment's reports and eligible datasets again from its log. Nothing is run. */
export const exportExperiment = Effect.fn("exportExperiment")(function* (
  place: Place,
  { id, datasets }: ExportOptions = {},
) {
  yield* lockAtlas(place)
  const atlas = yield* openAtlas(place)
  const ids = (yield* listFolder(join(place.folder, "runs"))).filter(
    (name) => !name.startsWith(".") && name === (id ?? name),
  )
  const logs = yield* Effect.forEach(ids, (comparison_id) =>
    readLog(join(place.folder, logRef({ comparison_id })), RunResult),
  )
  const newest = logs
    .flatMap(({ header, rows }) => (isStart(header) ? [{ started: header.t, plan: header.plan, rows }] : []))
    .sort((left, right) => left.started.localeCompare(right.started))
    .at(-1)
  if (newest === undefined)
    return yield* stop(
      "source_not_found",
      `runs/${id ?? ""}`,
      "",
      "there is no such experiment; use run, mutate or compare first",
    )
  const { plan, rows } = newest
  if (plan.contract_fingerprint !== atlas.fingerprint)
    return yield* stop(
      "comparison_drift",
      logRef(plan),
      "plan.contract_fingerprint",
      "the contract has changed since these runs, so they must be made again",
    )
  return yield* writeReports({ place, atlas, plan, rows, chartNamed: mutantFinder(atlas) }, datasets)
}, Effect.scoped)
