import * as Effect from "effect/Effect"
import { audit } from "../../domain/emulator/audit/audit.js"
import { candidateLeaks } from "../../domain/emulator/audit/candidateLeaks.js"
import type { Atlas } from "../../domain/emulator/closure/Atlas.js"
import { readClosure } from "../../domain/emulator/closure/Closure.js"
import { baselineFindings, candidateFindings } from "../../domain/emulator/closure/harnesses.js"
import { EmulatorStopped, stop } from "../../domain/emulator/Stop.js"
import { type Place, readerOf } from "./folder.js"
import { readBaseline, readCandidate } from "./harnesses.js"

export const closureAt = (place: Place) =>
  Effect.flatMap(readerOf(place.folder), (read) => readClosure(read, place.root))

/** An atlas against which nothing speaks. */
export const openAtlas = Effect.fn("openAtlas")(function* (place: Place) {
  const { atlas, findings } = audit(yield* closureAt(place))
  return atlas === undefined || findings.length > 0 ? yield* new EmulatorStopped({ findings }) : atlas
})

/** The baseline and the named candidates, with whatever speaks against comparing them. */
export const examineArms = Effect.fn("examineArms")(function* (place: Place, atlas: Atlas, ids: ReadonlyArray<string>) {
  const { arm: baseline, written } = yield* readBaseline(place, atlas.contract)
  const candidates = yield* Effect.forEach(ids, (id) =>
    Effect.map(readCandidate(place, atlas.contract, baseline, id), ({ arm }) => arm),
  )
  const findings = [
    ...baselineFindings(baseline, written),
    ...candidates.flatMap((candidate) => candidateFindings(atlas.contract, baseline, candidate)),
    ...candidateLeaks(atlas, baseline, candidates),
  ]
  return { baseline, candidates, findings }
})

export const frozenArms = (place: Place, atlas: Atlas, ids: ReadonlyArray<string>) =>
  Effect.filterOrFail(
    examineArms(place, atlas, ids),
    ({ findings }) => findings.length === 0,
    ({ findings }) => new EmulatorStopped({ findings }),
  )

export const chartsNamed = (atlas: Atlas, ids: ReadonlyArray<string>) =>
  Effect.forEach(new Set(ids), (id) =>
    Effect.mapError(Effect.fromNullable(atlas.charts.find(({ chart }) => chart.chart_id === id)), () =>
      stop("source_not_found", atlas.closure.root, "atlas.charts", `there is no chart ${id}`),
    ),
  )
