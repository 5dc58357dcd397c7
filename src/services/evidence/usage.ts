import * as Effect from "effect/Effect"
import { localDay } from "../../domain/cycle/dates.js"
import { hintsFor, topFolder, usageCounter } from "../../domain/evidence/usage.js"
import type { Project } from "../../domain/Project.js"
import { liveItems } from "../routing/liveItems.js"
import { measuringTasks } from "../prune/measuringTasks.js"
import { daysAgo, findSessions } from "./findSessions.js"
import { readableTasks } from "./readableTasks.js"
import { scanSessions } from "./scanSessions.js"

/** How each live skill and rule was used in the user's own sessions, and which tasks can measure it. */
export const usage = Effect.fn("usage")(function* (
  project: Project,
  options: { readonly days?: number | undefined } = {},
) {
  const days = options.days ?? project.settings.prune.usage_days
  const since = yield* daysAgo(days)
  const items = (yield* liveItems(project)).items
  const counter = usageCounter(items, since)
  const scan = yield* scanSessions(yield* findSessions(project, since), counter.open, { failuresOnly: true })
  const { tasks, problems } = yield* readableTasks(project)
  const measuring = yield* measuringTasks(project, items, tasks)
  return {
    days,
    sessions: counter.sessions.size,
    items: [...counter.tallies].map(([item, { sessions, uses, lastUse, folders }]) => {
      const top = topFolder(folders)
      const { tasks: ids = [], basis = null } = measuring.get(item.name) ?? {}
      return {
        name: item.name,
        kind: item.kind,
        tier: item.tier,
        sessions: sessions.size,
        uses,
        last_use: uses === 0 ? null : localDay(lastUse),
        top_folder: top,
        tasks: ids,
        tasks_basis: basis,
        hints: hintsFor(item, uses, top, ids.length),
      }
    }),
    skipped_records: scan.skipped_records,
    problems: [...problems, ...scan.problems],
  }
})
