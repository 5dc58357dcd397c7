import * as Effect from "effect/Effect"
import type { Lesson } from "../../domain/cycle/lessons.js"
import { correctionText, excerpt, type FollowUp, followUpFinder, isAssent } from "../../domain/evidence/corrections.js"
import { areasOf, countThemes, type Sighting, sightingsByArea } from "../../domain/evidence/themes.js"
import type { Project } from "../../domain/Project.js"
import { knownSecrets, maskSecrets } from "../../domain/secrets/mask.js"
import type { Task } from "../../domain/tasks/Task.js"
import { readLessons } from "../cycle/readLessons.js"
import { listFolder } from "../files.js"
import { census } from "../judge/census.js"
import { jevSettings } from "../judge/jevSettings.js"
import { Host } from "../ports/Host.js"
import { liveItems } from "../routing/liveItems.js"
import { daysAgo, findSessions } from "./findSessions.js"
import { readableTasks } from "./readableTasks.js"
import { scanSessions } from "./scanSessions.js"

/** Each follow-up with what the agent did before it, but for those in a holdout task's session or in a lesson. */
const transcriptChunks = Effect.fn("transcriptChunks")(function* (
  project: Project,
  since: number,
  holdouts: ReadonlyArray<Task>,
  lessons: ReadonlyArray<Lesson>,
) {
  const secrets = knownSecrets((yield* Host).env)
  const mask = (text: string) => maskSecrets(text, secrets)
  const hidden = new Set(holdouts.map((task) => task.prompt))
  const recorded = new Set(lessons.map((lesson) => lesson.correction))
  const chunks: Array<string> = []
  const sessions = (yield* findSessions(project, since)).filter((session) => !session.sidechain)
  const { problems } = yield* scanSessions(sessions, () => {
    const found: Array<FollowUp> = []
    const find = followUpFinder((followUp) => found.push(followUp))
    let isHoldout = false
    return {
      visit: (event) => {
        isHoldout ||= event._tag === "Prompt" && hidden.has(mask(event.text).replaceAll("\r\n", "\n").trim())
        find(event)
      },
      close: () => {
        for (const { action, at, reply, text } of isHoldout ? [] : found) {
          if ((at ?? since) < since || isAssent(text) || recorded.has(correctionText(mask(text)))) continue
          chunks.push(`agent: ${excerpt(mask(reply || action), 1000)}\nuser: ${excerpt(mask(text), 2000)}`)
        }
      },
    }
  })
  return { chunks, problems }
})

/** The labels to choose from: live items, buried ones, and the areas of tasks. */
const knownThemes = Effect.fn("knownThemes")(function* (project: Project, tasks: ReadonlyArray<Task>) {
  const live = (yield* liveItems(project)).items
  const buried = (yield* listFolder(project.paths.graveyard)).filter((name) => !name.startsWith("."))
  const named = [...buried, ...tasks.flatMap(areasOf)].map((name) => ({
    name,
    description: name.replace(/[-_]/g, " "),
  }))
  return [...new Map([...named, ...live].map(({ name, description }) => [name, { name, description }])).values()]
})

/** Counts which problem recurs most. Whatever came from a holdout task stays out, so that no candidate is fitted to it. */
export const themes = Effect.fn("themes")(function* (
  project: Project,
  options: { readonly days?: number | undefined } = {},
) {
  const { lookback_days, min_theme_occurrences } = project.settings.collection
  const days = options.days ?? lookback_days
  const suite = yield* readableTasks(project)
  const written = yield* readLessons(project)
  const holdouts = suite.tasks.filter((task) => task.holdout)
  const open = suite.tasks.filter((task) => !task.holdout)
  const heldIds = new Set(holdouts.map((task) => task.id.padStart(2, "0")))
  const lessons = written.lessons.filter((lesson) => !lesson.tasks.some((id) => heldIds.has(id)))

  const result = (sightings: ReadonlyArray<Sighting>, problems: ReadonlyArray<string>) => ({
    days,
    lessons: lessons.length,
    holdout_lessons: written.lessons.length - lessons.length,
    ungrouped_lessons: sightings.filter(({ lesson, themes }) => lesson && themes.length === 0).length,
    transcript_chunks: sightings.length - lessons.length,
    min_theme_occurrences,
    themes: countThemes(sightings, min_theme_occurrences),
    problems: [...suite.problems, ...written.problems, ...problems],
  })
  const byArea = (reason: string | null) => ({
    source: "areas" as "areas" | "census",
    reason,
    model: null as string | null,
    ...result(sightingsByArea(lessons, open), []),
  })

  const { enabled, unavailable } = yield* jevSettings(project)
  if (unavailable !== null) return byArea(enabled ? unavailable : "jev off")
  const { chunks, problems } = yield* transcriptChunks(project, yield* daysAgo(days), holdouts, written.lessons)
  const { labels, model, reason } = yield* census(project, {
    themes: yield* knownThemes(project, open),
    texts: [...lessons.map(({ mistake, correction }) => `agent: ${mistake}\nuser: ${correction}`), ...chunks],
  })
  if (labels === null) return byArea(reason)
  const sightings = labels.map((label, index) => ({ lesson: lessons[index], themes: label === "none" ? [] : [label] }))
  return { source: "census" as const, reason: null, model, ...result(sightings, problems) }
})
