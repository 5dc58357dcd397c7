import * as Effect from "effect/Effect"
import { knownTotal } from "../../domain/experiment/Log.js"
import type { Project } from "../../domain/Project.js"
import { readEntry, readRows, resultsFiles } from "./results.js"

const ENOUGH_ROLLOUTS = 200

const mean = (values: ReadonlyArray<number | null>) => {
  const total = knownTotal(values)
  return total === null ? null : total / values.filter((value) => value !== null).length
}

/** What one rollout takes here, from the latest experiments. Without any, rough defaults. */
export const pastCosts = Effect.fn("pastCosts")(function* (project: Project) {
  const rows = []
  for (const file of (yield* resultsFiles(project)).toReversed()) {
    if (rows.length >= ENOUGH_ROLLOUTS) break
    const entry = yield* readEntry(file)
    if (entry !== undefined) rows.push(...(yield* readRows(entry)).filter((row) => row.valid === 1))
  }
  return {
    rollouts: rows.length,
    seconds: mean(rows.map((row) => row.wall_secs ?? row.secs)) ?? 120,
    tokens: rows.length === 0 ? 150_000 : mean(rows.map((row) => row.tokens)),
    cost_usd: mean(rows.map((row) => row.cost_usd)),
  }
})
