import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { BoundChart } from "../../domain/emulator/closure/Atlas.js"
import { type AccessProof, PROBE_SCRIPT, readProbes } from "../../domain/emulator/runtime/access.js"
import type { Bundle } from "../../domain/files/Bundle.js"
import { writeBundle } from "../files.js"
import { Host } from "../ports/Host.js"
import { type Box, type Enclosure, Workspace } from "../ports/Workspace.js"
import type { Setting } from "./Setting.js"

/** A fresh sandbox that holds a harness and nothing else. */
export const openRoom = Effect.fn("openRoom")(function* (
  { isolation, hidden }: Setting,
  files: Bundle,
  limits: Pick<Enclosure, "network" | "readOnly">,
) {
  const fs = yield* FileSystem
  const folder = yield* fs.realPath(
    yield* fs.makeTempDirectoryScoped({ directory: (yield* Host).temp, prefix: "work-" }),
  )
  yield* writeBundle(folder, files)
  return yield* (yield* Workspace).enclose(folder, { isolation, hidden, ...limits })
})

/** Tries to read the hidden material from inside the very sandbox that the actor gets. */
export const probeAccess = Effect.fn("probeAccess")(function* (
  box: Box,
  { place, hidden }: Setting,
  { chart, source, ref }: BoundChart,
) {
  const refs = [place.root, ref, chart.evaluator.evaluator_ref, chart.environment.reset.recipe_ref, source?.ref]
  const paths = [...hidden, ...refs.flatMap((file) => (file === undefined ? [] : join(place.folder, file)))]
  const { stdout } = yield* box.run({ argv: ["sh", "-c", PROBE_SCRIPT, "sh", ...paths], timeoutMs: 60_000 })
  return {
    mechanism: box.isolation,
    readable_roots: [box.root, box.scratch],
    hidden_roots: hidden,
    probes: readProbes(paths, stdout.toString()),
  } satisfies AccessProof
})
