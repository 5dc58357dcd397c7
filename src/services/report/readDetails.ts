import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { evidenceFolder } from "../../domain/experiment/Log.js"
import { abridgeDetails, detailFiles, detailsOf } from "../../domain/report/Details.js"
import type { Experiment } from "../../domain/report/Experiment.js"
import type { DetailsById } from "../../domain/report/Report.js"
import type { Rollout } from "../../domain/report/Rollout.js"
import { listFolder } from "../files.js"

/** The steps, diff and check output of these rollouts, each cut to about `chars` characters when that is given. */
export const readDetails = Effect.fn("readDetails")(function* (
  { file }: Experiment,
  rollouts: ReadonlyArray<Rollout>,
  chars?: number,
) {
  const fs = yield* FileSystem
  const read = Effect.fnUntraced(function* (rollout: Rollout) {
    const folder = evidenceFolder(file, rollout)
    const present = yield* listFolder(folder)
    const files = yield* Effect.forEach(
      detailFiles.filter((name) => present.includes(name)),
      (name) => Effect.map(fs.readFileString(join(folder, name)), (text) => [name, text] as const),
    )
    const details = detailsOf(Object.fromEntries(files))
    return [rollout.id, chars === undefined ? details : abridgeDetails(details, chars)] as const
  })
  const byId: DetailsById = new Map(yield* Effect.forEach(rollouts, read, { concurrency: 16 }))
  return byId
})
