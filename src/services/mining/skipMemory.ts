import { join } from "node:path"
import * as Effect from "effect/Effect"
import { fingerprintOf } from "../../domain/files/digest.js"
import { parseRecord } from "../../domain/files/jsonLines.js"
import { isCircumstantial, type Skip, skip, type SkipCause, skipCauses } from "../../domain/mining/Skip.js"
import type { Project } from "../../domain/Project.js"
import { readOptional } from "../files.js"
import { Host } from "../ports/Host.js"
import { Store } from "../ports/Store.js"

/** The commits that earlier runs with the same options and settings tried in vain, through their own fault. */
export const openSkipMemory = Effect.fn("openSkipMemory")(function* (project: Project, options: unknown) {
  const path = join(project.paths.runs, "mining.log")
  const key = fingerprintOf([
    (yield* Host).version,
    options,
    project.settings.environment,
    project.settings.measurement.check_timeout_s,
  ])
  const skips = new Map<unknown, Skip>()
  for (const record of ((yield* readOptional(path)) ?? "").split("\n").map(parseRecord)) {
    if (record?.key === key && String(record.cause) in skipCauses)
      skips.set(record.commit, skip(record.cause as SkipCause, String(record.detail)))
  }
  const append = yield* (yield* Store).appender(path)
  return {
    recall: (commit: string) => {
      const earlier = skips.get(commit)
      return earlier && !isCircumstantial(earlier) ? earlier : undefined
    },
    record: (commit: string, why: Skip) => append(JSON.stringify({ commit, ...why, key })),
  }
})
