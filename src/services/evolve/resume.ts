import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { coversTasks, sharesArms, venueOf } from "../../domain/evolve/Header.js"
import { Inputs, inputsFile, type Plan } from "../../domain/evolve/Plan.js"
import { settledRows } from "../../domain/experiment/Log.js"
import { venueId } from "../../domain/experiment/Venue.js"
import type { Project } from "../../domain/Project.js"
import { shellWord } from "../../domain/shell.js"
import { workersFor } from "../experiment/workersFor.js"
import { listFolder, readOptional } from "../files.js"
import { Executor } from "../ports/Executor.js"
import { staleness } from "./boundVerdict.js"
import { claimLab, conduct } from "./conduct.js"
import type { Draft, RunOptions } from "./draft.js"
import { listResults, readResults, type ResultsEntry } from "./results.js"

export class CannotResume extends Schema.TaggedError<CannotResume>()("CannotResume", {
  problem: Schema.String,
  remedy: Schema.String,
}) {
  override get message() {
    return this.problem
  }
}

export interface ResumeOptions extends Omit<RunOptions, "tasks"> {
  /** The newest unfinished experiment when absent. `maxRuns` and `budgetUsd` are totals for the whole of it. */
  readonly file?: string | undefined
}

/** Why nobody would want to pay for the rest of an experiment, if that is so. */
const whyAbandoned = Effect.fnUntraced(function* (
  project: Project,
  { header }: ResultsEntry,
  later: ReadonlyArray<ResultsEntry>,
) {
  const [names, present] = [Object.keys(header.candidates), yield* listFolder(project.paths.candidates)]
  if (names.length > 0 && !names.some((name) => present.includes(name))) return "its candidate is gone"
  if (later.length === 0) return undefined
  if (later.some((entry) => entry.header.title === header.title && entry.end?.event === "done"))
    return "a later experiment took its place"
  return (yield* staleness(project, header))[0]
})

const newestUnfinished = Effect.fn("newestUnfinished")(function* (project: Project) {
  const entries = yield* listResults(project)
  let passedOver: CannotResume | undefined
  for (const [index, entry] of entries.entries()) {
    if (entry.header.agent === undefined || entry.end?.event === "done") continue
    const reason = yield* whyAbandoned(project, entry, entries.slice(0, index))
    if (reason === undefined) return entry.file
    passedOver ??= new CannotResume({
      problem: `Nothing needs resuming. ${basename(entry.file)} is unfinished, but ${reason}.`,
      remedy: `To continue it anyway, run \`cortex resume ${shellWord(entry.file)}\`.`,
    })
  }
  return yield* (
    passedOver ??
    new CannotResume({ problem: "No experiment is unfinished.", remedy: "See the last verdict with `cortex score`." })
  )
})

/** What is left of an experiment, on the inputs that it froze. */
export const planResumption = Effect.fn("planResumption")(function* (project: Project, options: ResumeOptions) {
  const {
    caps: earlier,
    end,
    file,
    header,
    rows,
  } = yield* readResults(options.file ?? (yield* newestUnfinished(project)))
  if (end?.event === "done") {
    return yield* new CannotResume({
      problem: `${basename(file)} has finished.`,
      remedy: `See its verdict with \`cortex score ${shellWord(file)}\`.`,
    })
  }
  const inputs = yield* Schema.decodeUnknown(Schema.parseJson(Inputs))(yield* readOptional(inputsFile(file))).pipe(
    Effect.mapError(
      () =>
        new CannotResume({
          problem: `The frozen inputs of ${basename(file)} are missing or damaged.`,
          remedy: "Move that file out of .evolve/runs, and start the experiment again.",
        }),
    ),
  )
  const recorded = venueOf(header)
  const { agent, isolation } = yield* (yield* Executor).venue(inputs.conditions, recorded)
  if (recorded === undefined || venueId({ agent, isolation }) !== venueId(recorded)) {
    return yield* new CannotResume({
      problem: `${basename(file)} began on ${agent.name} ${header.cli_version} with ${header.isolation} isolation. The agent, its set-up or the isolation differs now (${agent.version}, ${isolation}), and the two cannot be mixed.`,
      remedy: "Restore them, or run the original command again to begin a new experiment.",
    })
  }

  const { measurement } = project.settings
  // A prune pass was approved with its caps, so the settings do not raise them.
  const raised = end?.stop === "budget" && header.kind !== "prune"
  const caps = {
    rollouts:
      header.jobs ?? options.maxRuns ?? Math.max(earlier?.rollouts ?? 0, raised ? measurement.max_runs_per_cycle : 0),
    usd:
      options.budgetUsd ??
      (earlier?.usd ? Math.max(earlier.usd, raised ? measurement.budget_usd : 0) : measurement.budget_usd || null),
  }
  if (caps.usd !== null && !agent.reportsCost) {
    return yield* new CannotResume({
      problem: `The ${agent.name} agent does not report its cost.`,
      remedy: "Cap the experiment with --max-runs instead.",
    })
  }
  const left = Math.max(0, caps.rollouts - settledRows(rows).filter((row) => row.valid === 1).length)
  const { workers } = yield* workersFor("rollouts", measurement.parallel, left, options.parallel)
  const plan: Plan = { header: { ...header, workers }, inputs, caps, continues: file, expected: left, atMost: left }
  return plan
})

/** The rest of an unfinished fixed design that is the same as this draft, if there is one. */
export const sameFixedDesign = Effect.fn("sameFixedDesign")(function* (
  project: Project,
  { caps, header: now }: Draft,
  options: RunOptions,
) {
  const same = (yield* listResults(project)).find(
    ({ end, header }) =>
      end?.event !== "done" &&
      header.jobs === now.jobs &&
      header.k === now.k &&
      sharesArms(header, now) &&
      coversTasks(header, now),
  )
  return same && (yield* planResumption(project, { ...options, file: same.file, budgetUsd: caps.usd ?? undefined }))
})

/** Continues an experiment that was killed, paused or stopped by its budget. No finished rollout runs again. */
export const resume = Effect.fn("resume")(function* (project: Project, options: ResumeOptions = {}) {
  yield* claimLab(project)
  return yield* conduct(project, yield* planResumption(project, options))
}, Effect.scoped)
