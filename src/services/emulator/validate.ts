import * as Effect from "effect/Effect"
import { audit } from "../../domain/emulator/audit/audit.js"
import { standingOf } from "../../domain/emulator/audit/claims.js"
import { entryFields } from "../../domain/emulator/closure/Atlas.js"
import type { Place } from "./folder.js"
import { listCandidates } from "./harnesses.js"
import { closureAt, examineArms } from "./openAtlas.js"

/** Every reason not to run an atlas, and what each chart may claim. */
export const validateAtlas = Effect.fn("validateAtlas")(function* (place: Place) {
  const closure = yield* closureAt(place)
  const { atlas, findings: ofContract } = audit(closure)
  const ofArms =
    atlas === undefined
      ? []
      : yield* examineArms(place, atlas, yield* listCandidates(place)).pipe(
          Effect.catchTag("EmulatorStopped", Effect.succeed),
          Effect.map(({ findings }) => findings),
        )
  const findings = [...ofContract, ...ofArms]
  return {
    valid: findings.length === 0,
    folder: place.folder,
    contract_fingerprint: atlas?.fingerprint ?? null,
    atlas_fingerprint: atlas?.identity ?? null,
    files: closure.files.size,
    charts: (atlas?.charts ?? []).map((bound) => {
      const { claim, lowered } = standingOf(bound)
      return { ...entryFields(bound.chart), tags: bound.chart.tags, claim, lowered }
    }),
    findings,
  }
})

export type Validation = Effect.Effect.Success<ReturnType<typeof validateAtlas>>
