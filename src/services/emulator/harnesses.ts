import { dirname, join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { isInsideRef } from "../../domain/emulator/closure/bindings.js"
import { type Arm, armOf, candidateArm, CANDIDATES_FOLDER } from "../../domain/emulator/closure/harnesses.js"
import type { Contract } from "../../domain/emulator/contract/Contract.js"
import { Id } from "../../domain/emulator/contract/fields.js"
import { CandidateFile, Manifest } from "../../domain/emulator/contract/Manifest.js"
import { EmulatorStopped, stop, unreadable } from "../../domain/emulator/Stop.js"
import { decodeYaml } from "../../domain/files/yaml.js"
import { listFolder, readBundle, readOptional } from "../files.js"
import type { Place } from "./folder.js"

const readDescribed = Effect.fnUntraced(function* <A, I>(place: Place, ref: string, schema: Schema.Schema<A, I>) {
  const text = yield* readOptional(join(place.folder, ref))
  const written = yield* Effect.mapError(
    decodeYaml(schema, ref, text ?? ""),
    (error) => new EmulatorStopped({ findings: unreadable(error) }),
  )
  const files = yield* readBundle(join(place.folder, dirname(ref), "files"), ["."], place.folder)
  return { text, written, files }
})

/** A baseline without a manifest or files is the empty harness. */
export const readBaseline = Effect.fn("readBaseline")(function* (place: Place, contract: Contract) {
  const named = contract.comparison_policy.baseline_harness_ref.replace(/\/$/, "")
  if (!isInsideRef(named))
    return yield* stop(
      "invalid_environment",
      place.root,
      "comparison_policy.baseline_harness_ref",
      "is not a plain path inside the atlas",
    )
  const ref = named.endsWith(".json") ? named : `${named}/manifest.json`
  const { text, written, files } = yield* readDescribed(place, ref, Manifest)
  return { arm: armOf(ref, written, files), written, text }
})

export const listCandidates = Effect.fn("listCandidates")(function* (place: Place) {
  const fs = yield* FileSystem
  const folder = join(place.folder, CANDIDATES_FOLDER)
  const names = (yield* listFolder(folder)).filter((name) => !name.startsWith("."))
  return yield* Effect.filter(names, (name) =>
    Effect.map(fs.stat(join(folder, name)), ({ type }) => type === "Directory"),
  )
})

export const readCandidate = Effect.fn("readCandidate")(function* (
  place: Place,
  contract: Contract,
  baseline: Arm,
  id: string,
) {
  const folder = `${CANDIDATES_FOLDER}/${id}`
  if (!Schema.is(Id)(id))
    return yield* stop(
      "invalid_environment",
      folder,
      "candidate_id",
      "may hold only letters, digits, dots, dashes and underscores",
    )
  if (!(yield* listCandidates(place)).includes(id))
    return yield* stop("source_not_found", folder, "", "there is no such candidate")
  const { text, written, files } = yield* readDescribed(place, `${folder}/candidate.yaml`, CandidateFile)
  return { arm: candidateArm(contract, baseline, id, written.candidate, files), text }
})
