import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { runsFolder } from "../../domain/emulator/report/executions.js"
import { Preference } from "../../domain/emulator/report/residualJudge.js"
import { evidenceNames, type RunRow, TraceEvent } from "../../domain/emulator/runtime/Run.js"
import type { Plan } from "../../domain/emulator/verdict/Plan.js"
import { evidenceFolder } from "../../domain/experiment/Log.js"
import { readOptional } from "../files.js"
import type { Place } from "./folder.js"

const readJson = <A, I>(schema: Schema.Schema<A, I>) => {
  const decode = Schema.decodeUnknownOption(Schema.parseJson(schema))
  return (file: string) => Effect.map(readOptional(file), (text) => Option.getOrUndefined(decode(text)))
}

const traceAt = readJson(Schema.Array(TraceEvent))
const preferenceAt = readJson(Preference)

/** Empty when the file was lost. */
export const readTrace = (log: string, row: RunRow) =>
  Effect.map(traceAt(join(evidenceFolder(log, row), evidenceNames.trace)), (trace) => trace ?? [])

export const preferenceRef = (plan: Plan, candidate: string, chart: string): string =>
  `${runsFolder(plan)}/residual/${candidate}/${chart}.json`

export const readPreference = (place: Place, ref: string) => preferenceAt(join(place.folder, ref))
