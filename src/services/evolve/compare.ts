import { basename, dirname, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Harness } from "../../domain/experiment/Harness.js"
import { type Bundle, hashBundle, isWithin } from "../../domain/files/Bundle.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { readBundle } from "../files.js"
import { Git } from "../ports/Git.js"
import { filesAt } from "../project/filesAt.js"
import { liveHarness } from "../project/liveHarness.js"
import { realLocation } from "../project/openProject.js"
import { claimLab, conduct } from "./conduct.js"
import { draftExperiment, type RunOptions } from "./draft.js"
import { planSequential, provenTasks } from "./planSequential.js"

/** Exactly one factor: a file, the model, or the harness at two refs. Paths may be relative to the repository. */
export interface CompareOptions extends RunOptions {
  /** A file or folder of the agent's set-up. Alone, its uncommitted edit is compared with HEAD. */
  readonly file?: string | undefined
  /** What takes the live file's place. */
  readonly with?: string | undefined
  /** Compares the live file with its absence. */
  readonly without?: boolean | undefined
  readonly model?: string | undefined
  /** Either ref is the working tree when absent. */
  readonly baseRef?: string | undefined
  readonly ref?: string | undefined
}

const refuse = (problem: string, remedy: string) => new InvalidRequest({ problem, remedy })

const atRef = Effect.fnUntraced(function* (project: Project, ref: string, paths: ReadonlyArray<string>) {
  const [commit = ""] = yield* (yield* Git).resolve(project.root, [ref])
  return yield* filesAt(project.root, commit, paths)
})

const fileArms = Effect.fnUntraced(function* (project: Project, live: Harness, file: string, options: CompareOptions) {
  const path = relative(project.root, resolve(project.root, file))
  if (/^($|\.\.(\/|$)|\.(git|evolve)(\/|$))|(^|\/)\.env(\.[^/]*)?$/.test(path)) {
    return yield* refuse(
      `${file} cannot be part of a harness.`,
      "Name a file of the agent's set-up inside the repository, such as CLAUDE.md.",
    )
  }
  // CLAUDE.md is often a link to AGENTS.md. An arm must not keep the live text under the other name.
  const real = yield* realLocation(resolve(project.root, path))
  const others = yield* Effect.forEach(
    live.files.filter((entry) => !isWithin(entry.path, path)),
    (entry) =>
      Effect.map(realLocation(resolve(project.root, entry.path)), (target) => ({
        entry,
        mirrors: isWithin(target, real) ? path + target.slice(real.length) : undefined,
      })),
  )
  const beside = (files: Bundle): Bundle =>
    others.flatMap(({ entry, mirrors }) =>
      mirrors === undefined
        ? [entry]
        : files.filter((twin) => twin.path === mirrors).map((twin) => ({ ...twin, path: entry.path })),
    )
  const holding = (files: Bundle): Harness => ({
    ...live,
    owns: live.owns.some((owned) => isWithin(path, owned)) ? live.owns : [...live.owns, path],
    files: [...beside(files), ...files],
  })
  const present = yield* readBundle(project.root, [path], project.root)
  const committed = options.without || options.with !== undefined ? [] : yield* atRef(project, "HEAD", [path])
  if (options.with === undefined && present.length + committed.length === 0)
    return yield* refuse(
      `${resolve(project.root, path)} does not exist.`,
      "Give --file a file or folder of the agent's set-up.",
    )
  const current = holding(present)
  if (options.without) return { title: `without ${path}`, base: current, cand: holding([]) }
  if (options.with === undefined) return { title: `the edit of ${path}`, base: holding(committed), cand: current }

  const source = resolve(project.root, options.with)
  const replacement = yield* readBundle(dirname(source), [basename(source)], "/")
  if (replacement.length === 0)
    return yield* refuse(`${source} does not exist.`, "Give --with the file that should take the live one's place.")
  const renamed = replacement.map((entry) => ({ ...entry, path: path + entry.path.slice(basename(source).length) }))
  return { title: `${basename(source)} as ${path}`, base: current, cand: holding(renamed) }
})

const armsOf = Effect.fnUntraced(function* (project: Project, options: CompareOptions) {
  const { baseRef, file, model, ref } = options
  const factors = [
    file !== undefined && "a file",
    model !== undefined && "the model",
    (baseRef ?? ref) !== undefined && "a git ref",
  ].filter(Boolean)
  if (factors.length > 1) {
    return yield* refuse(
      `That changes ${factors.join(" and ")} at once, so no difference could be laid at either's door.`,
      "Compare one factor at a time.",
    )
  }
  if (factors.length === 0)
    return yield* refuse("There is nothing to compare.", "Give --file, --model, or --base-ref and --ref.")
  if ([options.with !== undefined, options.without].filter(Boolean).length > (file === undefined ? 0 : 1)) {
    return yield* refuse(
      "--with and --without each need --file, and exclude each other.",
      "Try `cortex compare --file CLAUDE.md --with new.md`.",
    )
  }
  const live: Harness = yield* liveHarness(project)
  if (file !== undefined) return yield* fileArms(project, live, file, options)
  if (model !== undefined)
    return { title: `${model} against ${live.model || "the default model"}`, base: live, cand: { ...live, model } }
  const harnessAt = (revision: string | undefined) =>
    revision === undefined
      ? Effect.succeed(live)
      : Effect.map(atRef(project, revision, live.owns), (files): Harness => ({ ...live, files }))
  const title = `the harness at ${ref ?? "the working tree"} against ${baseRef ?? "the working tree"}`
  return { title, base: yield* harnessAt(baseRef), cand: yield* harnessAt(ref) }
})

export const planComparison = Effect.fn("planComparison")(function* (project: Project, options: CompareOptions) {
  const { title, base, cand } = yield* armsOf(project, options)
  if (base.model === cand.model && hashBundle(base.files) === hashBundle(cand.files)) {
    return yield* refuse(
      `Both arms are the same: they do not differ in the model, or in ${base.owns.join(", ")}.`,
      "List any other file that changed in environment.harness_files. To measure noise, use `cortex calibrate`.",
    )
  }
  const { tasks, left_out } = yield* provenTasks(project, options.tasks)
  const draft = yield* draftExperiment(
    project,
    tasks,
    { base, cand },
    { kind: "compare", phase: "compare", title, left_out },
    options,
  )
  return yield* planSequential(project, draft, options, (common) => ({
    policy: "comparison",
    ...common,
    tasks: tasks.map(({ id }) => ({ id })),
  }))
})

/** Whether one factor makes the agent better, worse, or as good for less. */
export const compare = Effect.fn("compare")(function* (project: Project, options: CompareOptions) {
  yield* claimLab(project)
  return yield* conduct(project, yield* planComparison(project, options))
}, Effect.scoped)
