import { textOf } from "../../files/Bundle.js"
import { type Atlas, isHoldout } from "../closure/Atlas.js"
import type { Arm, CandidateArm } from "../closure/harnesses.js"
import { renderPacket } from "../runtime/packet.js"
import { type Finding, findingIn } from "../Stop.js"
import { occursIn } from "./excerpts.js"
import { correctionTexts, evaluatorTexts, indexHoldout } from "./leakage.js"

/** Words of a candidate that its author could have found only in the holdout. */
export const candidateLeaks = (
  atlas: Atlas,
  baseline: Arm,
  candidates: ReadonlyArray<CandidateArm>,
): ReadonlyArray<Finding> => {
  if (candidates.length === 0) return []
  const { files } = atlas.closure
  const holdout = indexHoldout(atlas, true)
  const isOpen = occursIn(() => [
    ...baseline.files.map(textOf),
    ...atlas.charts
      .filter((bound) => !isHoldout(bound))
      .flatMap((bound) => [
        renderPacket(bound.chart, files),
        ...evaluatorTexts(bound, files),
        ...correctionTexts(bound),
      ]),
  ])
  return candidates.flatMap(({ ref, files: own, changed }) =>
    own
      .filter(({ path }) => changed.includes(path))
      .flatMap((file) => {
        const leak = holdout.foundIn(textOf(file)).find(({ excerpt }) => !isOpen(excerpt))
        return leak
          ? [
              findingIn(ref)(
                "holdout_contaminated",
                "changed_paths",
                `${file.path} repeats text of the holdout chart ${leak.origin.ref}`,
              ),
            ]
          : []
      }),
  )
}
