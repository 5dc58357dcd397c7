import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { baselineFaults } from "../../domain/cycle/Baseline.js"
import type { Project } from "../../domain/Project.js"
import { groupItems } from "../../domain/prune/Plan.js"
import { modelChange } from "../../domain/prune/planning.js"
import { harnessHash, tiers } from "../../domain/routing/Item.js"
import { liveHarness } from "../project/liveHarness.js"
import { listTaskIds } from "../project/readTasks.js"
import { checkRouting } from "../routing/checkRouting.js"
import { listCandidates, listSubfolders } from "./items.js"
import { readLessons } from "./readLessons.js"
import { readBaseline, readPlan, readState } from "./records.js"
import { ablationFolder } from "./restore.js"
import { checkCommands } from "./slashCommands.js"
import { finishInterruptedChange } from "./transaction.js"

/** The loop at a glance. A damaged file is named among the warnings, and the rest is still shown. */
export const status = Effect.fn("status")(function* (project: Project) {
  yield* finishInterruptedChange(project)
  const { paths, settings } = project
  const { lessons, problems } = yield* readLessons(project)
  const warnings = [...problems]
  const orWarn = <A, R>(read: Effect.Effect<A, { readonly message: string }, R>) =>
    Effect.catchAll(read, ({ message }) => Effect.sync(() => void warnings.push(message)))

  const routing = yield* checkRouting(project)
  const harness = yield* orWarn(Effect.map(liveHarness(project), ({ files }) => harnessHash(files)))
  const state = yield* orWarn(readState(project))
  const baseline = yield* orWarn(readBaseline(project))
  const plan = yield* orWarn(readPlan(project))
  const parked = yield* listSubfolders(ablationFolder(project))
  warnings.push(
    ...parked.map((name) => `${name} is parked in .evolve/ablation, and NOT LIVE: run \`cortex restore ${name}\``),
  )
  if (!(yield* checkCommands(project)).current)
    warnings.push("the slash commands are missing or outdated: run `cortex init`")

  const now = yield* Clock.currentTimeMillis
  const limit = settings.collection.stop_after_barren_cycles
  return {
    tasks: (yield* listTaskIds(paths.tasks)).length,
    quarantined: (yield* listTaskIds(paths.quarantine)).length,
    min_valid_tasks: settings.collection.min_valid_tasks,
    lessons: lessons.length,
    tiers: Object.fromEntries(tiers.map((tier) => [tier, routing.items.filter((item) => item.tier === tier).length])),
    always_on_chars: routing.always_on_chars,
    always_on_budget_chars: routing.budget,
    dead: routing.items.filter((item) => item.status === "DEAD").map(({ name }) => name),
    routing_errors: routing.errors,
    harness: harness ?? null,
    model: settings.baseline.model || null,
    model_change: modelChange(settings.baseline.model, state?.last_prune_model, baseline?.model),
    baseline: baseline
      ? { failing: baseline.failing, stale: baselineFaults(baseline, settings.baseline, harness ?? "", now) }
      : null,
    candidates: yield* listCandidates(project),
    buried: (yield* listSubfolders(paths.graveyard)).length,
    cycles: state?.cycles ?? null,
    last_cycle: state?.last ? { outcome: state.last, name: state.last_name || null, at: state.last_at ?? null } : null,
    barren_streak: state?.barren_streak ?? null,
    barren_limit: limit,
    stopped: (state?.barren_streak ?? 0) >= limit,
    prune: plan ? { status: plan.status, open: groupItems(plan).length } : null,
    warnings,
  }
})
