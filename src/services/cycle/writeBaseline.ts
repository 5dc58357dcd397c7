import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { layoutOf } from "../../domain/agent/layout.js"
import { knownModel } from "../../domain/cycle/Baseline.js"
import { instant } from "../../domain/cycle/dates.js"
import { writeJson } from "../../domain/cycle/Edit.js"
import { resultsPath, type Ruling, taskRatesOf, VerdictMismatch } from "../../domain/cycle/Ruling.js"
import { sweepHash } from "../../domain/evolve/fingerprints.js"
import type { Project } from "../../domain/Project.js"
import { harnessHash } from "../../domain/routing/Item.js"
import { scoreResults } from "../evolve/scoreResults.js"
import { liveHarness } from "../project/liveHarness.js"
import { applyChange, exclusively } from "./transaction.js"

/** Freezes the live harness's pass rates, taken from whichever arm of the newest experiment was that harness. */
export const writeBaseline = Effect.fn("writeBaseline")(function* (
  project: Project,
  options: { readonly model?: string | undefined } = {},
) {
  const scores: Ruling = yield* scoreResults(project)
  const refuse = (problem: string, remedy = "Measure with `cortex evaluate <candidate>` or a confirm sweep first.") =>
    new VerdictMismatch({ problem: `${resultsPath(scores)} cannot be the baseline: ${problem}.`, remedy })
  if (scores.phase === "screen") return yield* refuse("a screen covers only some tasks")

  const harness = yield* liveHarness(project)
  const hash = sweepHash(harness, layoutOf(project.settings.agent))
  const arm = (["cand", "base"] as const).find((name) => scores[`harness_${name}`] === hash)
  if (arm === undefined) return yield* refuse("neither of its arms is the live harness")
  const rates = taskRatesOf(scores).flatMap((task) => (task[arm] === null ? [] : [[task.task, task[arm]] as const]))
  if (rates.length === 0) return yield* refuse("it measured no task")
  const measured = knownModel(scores.model)
  if (options.model !== undefined && measured !== undefined && options.model !== measured)
    return yield* refuse(`it ran on ${measured}, not ${options.model}`, "Leave out --model, or measure on that model.")

  const baseline = {
    model: measured ?? options.model ?? "unspecified",
    skills_hash: harnessHash(harness.files),
    hash_v: 2,
    measured: instant(yield* Clock.currentTimeMillis),
    live_arm: arm,
    live: Object.fromEntries(rates),
    failing: rates.filter(([, rate]) => rate < 1).map(([task]) => task),
    scores: { ...scores, file: resultsPath(scores) },
  }
  yield* applyChange(project, [writeJson(project.paths.baseline, baseline)])
  return baseline
}, exclusively)
