import * as Effect from "effect/Effect"
import { topKeys } from "../../domain/emulator/closure/bindings.js"
import { textAt } from "../../domain/emulator/closure/Closure.js"
import { harnessOf } from "../../domain/emulator/closure/harnesses.js"
import { editYaml } from "../../domain/emulator/closure/seal.js"
import { sameFingerprint } from "../../domain/emulator/fingerprint.js"
import { stop } from "../../domain/emulator/Stop.js"
import type { Harness } from "../../domain/experiment/Harness.js"
import { note } from "../ports/Progress.js"
import { lockAtlas, type Place } from "./folder.js"
import { type GitChart, isGitChart, resetGitWorld } from "./gitWorld.js"
import { frozenArms, openAtlas } from "./openAtlas.js"
import { reseal } from "./seal.js"
import { type Setting, settingOf } from "./Setting.js"

/** Resets a world twice, and gives the edits that pin what both resets produced. */
const pinWorld = Effect.fnUntraced(function* (setting: Setting, bound: GitChart, harness: Harness) {
  const { chart, world, ref } = bound
  const { recipe_ref = ref, expected_fingerprint } = chart.environment.reset
  yield* note(`Resetting ${chart.chart_id} twice`)
  const once = Effect.scoped(resetGitWorld(setting, bound, harness))
  const { commit, tree, fingerprint } = yield* once
  if ((yield* once).fingerprint !== fingerprint)
    return yield* stop("reset_not_repeatable", recipe_ref, "reset.commands", "two resets gave different files")
  for (const [file, field, expected] of [
    [ref, "environment.reset.expected_fingerprint", expected_fingerprint],
    [recipe_ref, "reset.expected_prestate.fingerprint", world.reset.expected_prestate.fingerprint],
  ] as const) {
    if (expected !== undefined && !sameFingerprint(expected, fingerprint))
      return yield* stop(
        "reset_not_repeatable",
        file,
        field,
        `the reset gave ${fingerprint}; if the world was meant to change, remove this field and seal`,
      )
  }
  const { files } = setting.atlas.closure
  const pinned = world.repository.commit === commit && world.repository.tree === tree
  return [
    ...(pinned
      ? []
      : [
          [
            recipe_ref,
            editYaml(textAt(files, recipe_ref), topKeys.world, [
              [["repository", "commit"], commit],
              [["repository", "tree"], tree],
            ]),
          ] as const,
        ]),
    ...(expected_fingerprint
      ? []
      : [
          [
            ref,
            editYaml(textAt(files, ref), topKeys.chart, [
              [["environment", "reset", "expected_fingerprint"], fingerprint],
            ]),
          ] as const,
        ]),
  ]
})

/** Builds and pins every git world. A designed world is pure, so validation has already reset it. */
export const implementWorlds = Effect.fn("implementWorlds")(function* (place: Place) {
  yield* lockAtlas(place)
  const atlas = yield* openAtlas(place)
  const setting = yield* settingOf(place, atlas)
  const harness = harnessOf(atlas.contract, (yield* frozenArms(place, atlas, [])).baseline)
  const edits = yield* Effect.forEach(atlas.charts.filter(isGitChart), (bound) => pinWorld(setting, bound, harness))
  const worlds = atlas.charts.filter(({ world }) => world !== undefined).map(({ chart }) => chart.chart_id)
  return { ...(yield* reseal(place, { edits: edits.flat() })), worlds }
}, Effect.scoped)
