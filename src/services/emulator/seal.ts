import { dirname, join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { assembleAtlas } from "../../domain/emulator/closure/Atlas.js"
import { topKeys } from "../../domain/emulator/closure/bindings.js"
import { textAt } from "../../domain/emulator/closure/Closure.js"
import { frozenFields } from "../../domain/emulator/closure/harnesses.js"
import { type Edit, editYaml, sealClosure } from "../../domain/emulator/closure/seal.js"
import type { Contract } from "../../domain/emulator/contract/Contract.js"
import { EmulatorStopped, stop } from "../../domain/emulator/Stop.js"
import { readOptional } from "../files.js"
import { jsonText, lockAtlas, type Place, writeInto } from "./folder.js"
import { listCandidates, readBaseline, readCandidate } from "./harnesses.js"
import { chartsNamed, closureAt, openAtlas } from "./openAtlas.js"
import { validateAtlas } from "./validate.js"

const sealHarnesses = Effect.fn("sealHarnesses")(function* (place: Place, contract: Contract) {
  const { arm: baseline, text } = yield* readBaseline(place, contract)
  const stale = new Map<string, string>()
  if (text !== jsonText(baseline.manifest)) stale.set(baseline.ref, jsonText(baseline.manifest))
  for (const id of yield* listCandidates(place)) {
    const { arm, text = "" } = yield* readCandidate(place, contract, baseline, id)
    const edits = Object.entries(frozenFields(baseline, arm))
      .filter(([key, value]) => !isDeepStrictEqual(arm.written[key as keyof typeof arm.written], value))
      .map(([key, value]): Edit => [[key], value])
    if (edits.length > 0) stale.set(arm.ref, editYaml(text, "candidate", edits))
    const manifest = join(dirname(arm.ref), "manifest.json")
    if ((yield* readOptional(join(place.folder, manifest))) !== jsonText(arm.manifest))
      stale.set(manifest, jsonText(arm.manifest))
  }
  return stale
})

interface Resealing {
  readonly edits?: ReadonlyArray<readonly [ref: string, text: string]>
  readonly harnesses?: boolean
}

/** Makes the edits, then rewrites stale digests and manifests. The caller holds the atlas's lock. */
export const reseal = Effect.fn("reseal")(function* (place: Place, { edits = [], harnesses = false }: Resealing) {
  yield* writeInto(place, edits)
  const closure = yield* closureAt(place)
  const atlas = assembleAtlas(closure)
  if (atlas === undefined || closure.faults.length > 0) return yield* new EmulatorStopped({ findings: closure.faults })
  const stale = [...sealClosure(closure), ...(harnesses ? yield* sealHarnesses(place, atlas.contract) : [])]
  yield* writeInto(place, stale)
  return { ...(yield* validateAtlas(place)), rewritten: stale.map(([ref]) => ref) }
}, Effect.uninterruptible)

export const sealAtlas = (place: Place) =>
  Effect.scoped(Effect.zipRight(lockAtlas(place), reseal(place, { harnesses: true })))

/** Records that a person has reviewed these charts. Nothing else may have changed, since that would be sealed too. */
export const confirmCharts = Effect.fn("confirmCharts")(function* (place: Place, ids: ReadonlyArray<string>) {
  yield* lockAtlas(place)
  const atlas = yield* openAtlas(place)
  const charts = yield* chartsNamed(atlas, ids)
  const observed = charts.find(({ chart }) => chart.kind === "observational")
  if (observed)
    return yield* stop("attribution_ambiguous", observed.ref, "kind", "an observational chart has no rule to confirm")
  const confirmed = (ref: string) =>
    editYaml(textAt(atlas.closure.files, ref), topKeys.chart, [[["claim", "confirmed"], true]])
  const edits = charts.filter(({ chart }) => !chart.claim.confirmed).map(({ ref }) => [ref, confirmed(ref)] as const)
  return yield* reseal(place, { edits })
}, Effect.scoped)
