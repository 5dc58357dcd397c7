import { basename, dirname, join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { BoundChart } from "../../domain/emulator/closure/Atlas.js"
import { type Contract, ROOT_FILE } from "../../domain/emulator/contract/Contract.js"
import type { ChartKind, Partition } from "../../domain/emulator/contract/fields.js"
import { DesignFile, designDrafts } from "../../domain/emulator/design/fromDesign.js"
import { taskDraft } from "../../domain/emulator/design/fromTask.js"
import { groupedDrafts, withPartitions } from "../../domain/emulator/design/partition.js"
import { fingerprintValue, sameFingerprint } from "../../domain/emulator/fingerprint.js"
import { stop } from "../../domain/emulator/Stop.js"
import { decodeYaml } from "../../domain/files/yaml.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { readOptional } from "../files.js"
import { Git } from "../ports/Git.js"
import { Host } from "../ports/Host.js"
import { harnessPaths } from "../project/liveHarness.js"
import { openProject, realLocation } from "../project/openProject.js"
import { readTasks } from "../project/readTasks.js"
import { addDrafts, type Gathered } from "./addDrafts.js"
import { lockAtlas, privateAtlases } from "./folder.js"
import { openAtlas } from "./openAtlas.js"
import { readSessions, type SessionChoice } from "./sessions.js"
import { nearbyProject } from "./Setting.js"
import { validateAtlas } from "./validate.js"

export type DesignSource =
  | ({ readonly kind: "sessions"; readonly fingerprint?: string | undefined } & SessionChoice)
  | { readonly kind: "tasks"; readonly ids?: ReadonlyArray<string> | undefined }
  | { readonly kind: "design"; readonly file: string }

export interface DesignOptions {
  readonly source: DesignSource
  readonly repository?: string | undefined
  /** The repository's name when absent. */
  readonly id?: string | undefined
  /** The atlas's folder. */
  readonly out?: string | undefined
  readonly target?: Contract["target"] | undefined
  readonly kinds?: ReadonlyArray<ChartKind> | undefined
  /** The partition of a new group, by its id or that of a chart or session in it. */
  readonly partitionOf?: ((name: string) => Partition | undefined) | undefined
}

const fromSessions = Effect.fnUntraced(function* (
  project: Project | undefined,
  source: Extract<DesignSource, { kind: "sessions" }>,
) {
  const sessions = yield* readSessions(project, source)
  const [first] = sessions
  if (first && source.fingerprint !== undefined && !sameFingerprint(source.fingerprint, `sha256:${first.fileDigest}`))
    return yield* stop(
      "source_contaminated",
      first.file,
      "source.fingerprint",
      "the transcript is not the one that was asked for",
    )
  return {
    drafts: (existing: ReadonlyArray<BoundChart>) => groupedDrafts(sessions, existing),
    lacking: "no finished session holds a correction",
    contract: {
      origin: "source_faithful",
      source: {
        kind: sessions.length === 1 ? "session" : "session_corpus",
        refs: sessions.map(({ id }) => id),
        corpus_digest: fingerprintValue(sessions.map(({ fileDigest }) => fileDigest)),
        limitations: ["Decisions are taken from a text of the conversation, without tools."],
      },
      // In a repository, the baseline is laid out for the agent that its settings name.
      ...(project === undefined && first && { actor: { kind: first.agent } }),
    },
  } satisfies Gathered
})

const fromTasks = Effect.fnUntraced(function* (project: Project, ids: ReadonlyArray<string> | undefined) {
  const tasks = yield* readTasks(project, ids)
  const commits =
    tasks.length === 0
      ? []
      : yield* (yield* Git).resolve(
          project.root,
          tasks.map(({ baseSha }) => baseSha),
        )
  return {
    drafts: () => tasks.map((task, index) => taskDraft(task, project.root, commits[index] ?? task.baseSha)),
    lacking: "the repository has no tasks",
    contract: { origin: "source_faithful", source: { kind: "repository", refs: [".evolve/tasks"] } },
  } satisfies Gathered
})

const fromDesign = Effect.fnUntraced(function* (file: string) {
  const path = resolve((yield* Host).cwd, file)
  const text = yield* readOptional(path)
  if (text === undefined) return yield* stop("source_not_found", file, "", "does not exist")
  const { emulator_design: design } = yield* decodeYaml(DesignFile, file, text)
  const drafts = yield* designDrafts(file, design)
  return {
    drafts: () => drafts,
    lacking: "the design has no such chart",
    contract: { origin: "designed", ...design.contract },
    assetsIn: yield* realLocation(dirname(path)),
  } satisfies Gathered
})

const idFrom = (name: string) =>
  name
    .replace(/[^\w.-]+/g, "-")
    .replace(/^[\W_]+/, "")
    .slice(0, 90) || "atlas"

/** Adds charts to an atlas, which it creates if need be. Those from sessions and tasks are private by default. */
export const designAtlas = Effect.fn("designAtlas")(function* (options: DesignOptions) {
  const { source, kinds, partitionOf } = options
  const fs = yield* FileSystem
  const { cwd } = yield* Host
  const needed =
    source.kind === "tasks" || options.repository !== undefined || (source.kind === "sessions" && !source.sessions)
  const project = yield* needed ? openProject(options.repository) : nearbyProject
  const id = idFrom(options.id ?? (options.target?.name || basename(options.out ?? project?.root ?? cwd)))
  if (options.id !== undefined && id !== options.id)
    return yield* new InvalidRequest({
      problem: `"${options.id}" cannot name an atlas.`,
      remedy: `Use letters, digits, dots and dashes, as in ${id}.`,
    })
  const gathered: Gathered = yield* source.kind === "design"
    ? fromDesign(source.file)
    : source.kind === "tasks"
      ? fromTasks(project!, source.ids)
      : fromSessions(project, source)
  const ownerOnly = source.kind !== "design"
  const home = ownerOnly ? yield* privateAtlases : join(project?.root ?? cwd, "codex", "emulators")
  const place = { folder: yield* realLocation(resolve(cwd, options.out ?? join(home, id))), root: ROOT_FILE }
  const wanted = (existing: ReadonlyArray<BoundChart>) =>
    gathered.drafts(existing).filter(({ chart }) => kinds?.includes(chart.kind) ?? true)
  if (wanted([]).length === 0) return yield* stop("source_not_found", project?.root ?? cwd, "", gathered.lacking)

  yield* fs.makeDirectory(place.folder, { recursive: true, mode: ownerOnly ? 0o700 : 0o777 })
  yield* lockAtlas(place)
  const existing = (yield* fs.exists(join(place.folder, ROOT_FILE))) ? yield* openAtlas(place) : undefined
  const taken = new Set(existing?.charts.map(({ chart }) => chart.chart_id))
  const drafts = withPartitions(
    wanted(existing?.charts ?? []).filter(({ chart }) => !taken.has(chart.chart_id)),
    (name) => partitionOf?.(name),
  )
  const harness_roots = options.target?.harness_roots.length
    ? options.target.harness_roots
    : project
      ? harnessPaths(project.settings)
      : []
  const defaults = {
    packet_version: "EC-v1",
    contract_id: `EC-${id}`,
    target: { name: id, kind: "agentic_harness", ...options.target, harness_roots },
  }
  if (drafts.length > 0) yield* addDrafts({ place, project, existing, drafts, gathered, defaults, ownerOnly })
  return { ...(yield* validateAtlas(place)), added: drafts.map(({ chart }) => chart.chart_id) }
}, Effect.scoped)
