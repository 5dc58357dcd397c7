import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { layoutOf } from "../../domain/agent/layout.js"
import type { Project } from "../../domain/Project.js"
import { alwaysOnFindings, descriptionDropped, listingRoom, undescribed } from "../../domain/routing/budgets.js"
import { candidateSource } from "../../domain/routing/candidate.js"
import { candidateFindings, strictly } from "../../domain/routing/candidateFindings.js"
import { aboutFile, type Finding, refusalFor } from "../../domain/routing/Finding.js"
import type { Item } from "../../domain/routing/Item.js"
import { itemFindings } from "../../domain/routing/itemFindings.js"
import { clashFindings, neighbourFindings } from "../../domain/routing/nameFindings.js"
import { footprintOf } from "../../domain/routing/reach.js"
import { misplacedFindings, nestedFindings } from "../../domain/routing/strayFindings.js"
import type { Task } from "../../domain/tasks/Task.js"
import { Host } from "../ports/Host.js"
import { findDrift } from "./findDrift.js"
import { findLive, liveItems, readCandidateFolder } from "./liveItems.js"
import { readNeighbours, trackedFiles } from "./surroundings.js"

export interface RoutingOptions {
  /** Checked under the strict rules, as if it were live. */
  readonly candidate?: string | undefined
  /** Live items to leave out, as a swap or a removal would. */
  readonly replace?: ReadonlyArray<string> | undefined
  /** The tasks that the candidate would be measured on. */
  readonly tasks?: ReadonlyArray<Task> | undefined
}

const readInstructions = Effect.fn("readInstructions")(function* ({ root, settings }: Project) {
  const fs = yield* FileSystem
  const read = (files: ReadonlyArray<string>) =>
    Effect.allSuccesses(
      files.map((file) =>
        Effect.map(fs.readFileString(join(root, file)), (text) => ({ file, chars: text.trim().length })),
      ),
    )
  // Claude Code falls back on AGENTS.md, which is all that Codex reads.
  const own = settings.agent.name === "codex" ? [] : yield* read(["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"])
  return own.length > 0 ? own : yield* read(["AGENTS.md"])
})

const severities = ["error", "warning", "note"] as const

/** The routing table, and all that is wrong with it. */
export const checkRouting = Effect.fn("checkRouting")(function* (project: Project, options: RoutingOptions = {}) {
  const { candidate: name, replace = [], tasks = [] } = options
  const { root, settings } = project
  const layout = layoutOf(settings.agent)
  // Git goes first, to work while the items are read.
  const [tracked, live, instructions] = yield* Effect.all(
    [trackedFiles(root), liveItems(project), readInstructions(project)],
    { concurrency: 3 },
  )
  yield* findLive(live.items, replace)
  const bundle = name === undefined ? [] : yield* readCandidateFolder(project, name)
  const candidate = name === undefined ? undefined : Either.getOrUndefined(candidateSource(name, bundle, layout))
  const kept = live.sources.filter(({ item }) => !replace.includes(item.name))
  const sources = candidate === undefined ? kept : [...kept, candidate]
  const items = sources.map(({ item }) => item)

  // A candidate may be meant for files that exist only once a task is solved.
  const expected = [
    ...tasks.flatMap((task) => [...footprintOf(task).existing, ...footprintOf(task).created]),
    ...bundle.map(({ path }) => `${candidate?.item.location}/${path}`),
  ]
  const drift = yield* findDrift(root, kept, tracked.concat(live.files))
  const ownDrift = yield* findDrift(
    root,
    candidate ? [candidate] : [],
    candidate ? tracked.concat(live.files, expected) : [],
  )
  const neighbours = yield* readNeighbours(project, new Set(items.map((item) => item.name)))
  const room = listingRoom(settings.baseline.model, (yield* Host).env)
  const dropped = new Set(settings.agent.name === "claude" ? undescribed(items, room) : [])
  const alwaysOn = [...instructions, ...items.map(({ alwaysChars, file }) => ({ file, chars: alwaysChars }))]

  const findings: ReadonlyArray<Finding> = [
    ...live.unsafe.map(({ fault, file, remedy }) =>
      aboutFile(file, { severity: "error", code: "unsafe-link", message: `this link ${fault}`, fix: remedy }),
    ),
    ...clashFindings(live.items),
    ...(name === undefined ? [] : candidateFindings({ name, bundle, layout, live: live.items, replace, tasks })),
    ...[...ownDrift.findings, ...(candidate ? neighbourFindings(candidate.item, neighbours) : [])].map(strictly),
    ...kept.flatMap((source) => [...itemFindings(source), ...neighbourFindings(source.item, neighbours)]),
    ...drift.findings,
    ...sources
      .filter(({ item }) => dropped.has(item))
      .map(({ document, item }) => descriptionDropped(item, document.lines.get("description") ?? 1, room)),
    ...misplacedFindings(live.files, live.items, layout),
    ...nestedFindings(tracked, layout),
    ...alwaysOnFindings(alwaysOn, settings.collection.always_on_budget_chars),
  ].toSorted((left, right) => severities.indexOf(left.severity) - severities.indexOf(right.severity))

  const worst = new Map(findings.toReversed().map(({ file, severity }) => [file, severity]))
  const statusOf = (item: Item) => {
    const severity = worst.get(item.file)
    if (severity !== "error" && (drift.dead.has(item) || ownDrift.dead.has(item))) return "DEAD"
    return severity === undefined || severity === "note" ? "ok" : severity
  }
  const total = (severity: Finding["severity"]) => findings.filter((finding) => finding.severity === severity).length
  return {
    always_on_chars: alwaysOn.reduce((sum, { chars }) => sum + chars, 0),
    budget: settings.collection.always_on_budget_chars,
    items: items.map((item) => ({
      name: item.name,
      kind: item.kind,
      tier: item.tier,
      status: statusOf(item),
      always_chars: item.alwaysChars,
      paths: item.paths,
      description: item.description,
      invocable: item.invocable,
      file: item.file,
      candidate: item === candidate?.item,
    })),
    findings,
    errors: total("error"),
    warnings: total("warning"),
    notes: total("note"),
  }
})

/** Refuses on any error that `cortex skills` would report, before anything is spent. */
export const requireSoundRouting = Effect.fn("requireSoundRouting")(function* (
  project: Project,
  options: RoutingOptions = {},
) {
  const refusal = refusalFor((yield* checkRouting(project, options)).findings)
  if (refusal !== undefined) yield* refusal
})
