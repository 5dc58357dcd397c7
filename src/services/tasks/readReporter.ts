import { join } from "node:path"
import * as Effect from "effect/Effect"
import { reporterOf } from "../../domain/mining/checkScript.js"
import type { Runner } from "../../domain/mining/Runner.js"
import { readBundle } from "../files.js"
import { Host } from "../ports/Host.js"
import { realLocation } from "../project/openProject.js"

/** The file that a task's folder needs for its runner to write a report, if it needs one. */
export const readReporter = Effect.fn("readReporter")(function* (runner: Runner) {
  const name = reporterOf(runner)
  const folder = yield* realLocation(join((yield* Host).packageRoot, "assets", "reporters"))
  return yield* readBundle(folder, name === undefined ? [] : [name], folder)
})
