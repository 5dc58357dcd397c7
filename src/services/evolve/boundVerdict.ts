import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { layoutOf } from "../../domain/agent/layout.js"
import { itemHash, sweepHash, taskFingerprint } from "../../domain/evolve/fingerprints.js"
import { coversTasks, type Header, taskIdsOf, thresholdsOf } from "../../domain/evolve/Header.js"
import { fingerprintOf } from "../../domain/files/digest.js"
import type { Project } from "../../domain/Project.js"
import { itemsOf, withoutItems } from "../../domain/routing/Item.js"
import { hashTasks } from "../../domain/tasks/Task.js"
import { ifSound } from "../files.js"
import { Agent } from "../ports/Agent.js"
import { liveHarness } from "../project/liveHarness.js"
import { readTask } from "../project/readTasks.js"
import { readCandidate } from "./change.js"
import { listResults, type ResultsEntry } from "./results.js"
import { scoreResults } from "./scoreResults.js"

export interface Subject {
  readonly candidate?: string | undefined
  /** Live items that the experiment removed, alone or with others. */
  readonly replaced?: ReadonlyArray<string> | undefined
}

/** Carrying a verdict out, wholly or in part, does not make it stale; any other change to the harness does. */
const harnessChanges = Effect.fn("harnessChanges")(function* (project: Project, header: Header, subject: Subject) {
  const layout = layoutOf(project.settings.agent)
  const live = yield* liveHarness(project)
  const items = itemsOf(live.files, layout)
  const name = subject.candidate ?? header.candidate
  const candidate = Option.getOrUndefined(yield* ifSound(readCandidate(project, name)))

  if (header.harness_rest === undefined) {
    const rest = withoutItems(
      live.files,
      items.filter((item) => item.name === name || header.replaced.includes(item.name)),
    )
    const changed = candidate === undefined ? live : { ...live, files: [...rest, ...candidate.files] }
    const holds =
      sweepHash(changed, layout) === header.harness_cand ||
      (candidate === undefined && sweepHash(live, layout) === header.harness_base)
    return holds ? [] : ["the harness or the candidate changed"]
  }
  const measured = items.filter((item) => {
    const hash = itemHash(item, live.files)
    return hash === header.under_test[item.name] || (item.name === name && hash === header.candidates[name])
  })
  return [
    sweepHash({ ...live, files: withoutItems(live.files, measured) }, layout) !== header.harness_rest &&
      "the live harness changed",
    candidate !== undefined && candidate.hash !== header.candidates[name] && `the candidate ${name} changed`,
  ].filter((change) => change !== false)
})

export const taskChanges = Effect.fn("taskChanges")(function* (project: Project, header: Header) {
  const ids = taskIdsOf(header)
  const tasks = yield* Effect.forEach(ids, (id) => ifSound(readTask(project, id)), { concurrency: 16 })
  if (header.harness_rest === undefined)
    return hashTasks(tasks.flatMap(Option.toArray)) === header.tasks_hash ? [] : ["the tasks changed"]
  const changed = ids.filter(
    (id, index) =>
      !Option.exists(tasks[index] ?? Option.none(), (task) => taskFingerprint(task) === header.task_fingerprints[id]),
  )
  return changed.length === 0 ? [] : [`tasks ${changed.join(", ")} changed`]
})

/** What has changed since an experiment began. The agent's version is checked when an Agent is provided. */
export const staleness = Effect.fn("staleness")(function* (project: Project, header: Header, subject: Subject = {}) {
  const model = project.settings.baseline.model || "default"
  const agent = yield* Effect.option(
    Effect.flatMap(Effect.serviceOptional(Agent), ({ identify }) => identify(project.settings)),
  )
  const version = Option.getOrUndefined(agent)?.version ?? header.cli_version
  const changes: ReadonlyArray<string> = [
    ...(yield* harnessChanges(project, header, subject)),
    ...(yield* taskChanges(project, header)),
    model !== header.model && `the model changed from ${header.model} to ${model}`,
    header.cli_version !== null &&
      version !== header.cli_version &&
      `the agent changed from version ${header.cli_version} to ${version}`,
    // A sequential verdict does not rest on them.
    header.design === undefined &&
      header.thresholds !== undefined &&
      fingerprintOf(header.thresholds) !== fingerprintOf(thresholdsOf(project.settings)) &&
      "the thresholds changed",
  ].filter((change) => change !== false)
  return changes
})

const concerns = (header: Header, { candidate, replaced = [] }: Subject) =>
  (candidate === undefined || header.candidate === candidate || Object.hasOwn(header.candidates, candidate)) &&
  replaced.every((name) => header.replaced.includes(name))

const MOST_EXAMINED = 10

/**
 * The verdict that stands on a change, with all that has changed since. It is the newest that still holds, else the
 * newest. A later sweep overrules a decided evaluation of the very same arms only by finding fault on further tasks.
 */
export const boundVerdict = Effect.fn("boundVerdict")(function* (project: Project, subject: Subject) {
  const entries = (yield* listResults(project)).filter(({ header }) => concerns(header, subject))
  const bind = Effect.fnUntraced(function* ({ file, header }: ResultsEntry) {
    const score = yield* scoreResults(project, file, subject.candidate ?? subject.replaced?.[0])
    return { header, score, stale: yield* staleness(project, header, subject) }
  })
  const holds = ({ header }: ResultsEntry) =>
    Effect.map(staleness(project, header, subject), (stale) => stale.length === 0)
  const chosen = Option.getOrUndefined(yield* Effect.findFirst(entries.slice(0, MOST_EXAMINED), holds)) ?? entries[0]
  if (chosen === undefined) return undefined

  const arms = chosen.header.kind === "sweep" ? Object.values(chosen.header.arm_fingerprints) : []
  const evaluation = entries.find(
    ({ end, header }) =>
      header.kind === "evaluate" &&
      end?.stop === "decided" &&
      arms.length > 0 &&
      arms.every((arm) => Object.values(header.arm_fingerprints).includes(arm)),
  )
  if (evaluation === undefined) return yield* bind(chosen)
  const evaluated = yield* bind(evaluation)
  const { verdict } = evaluated.score
  const prevails = verdict === "KILL" || verdict === "REJECT" || coversTasks(evaluation.header, chosen.header)
  return prevails && verdict !== "RERUN" && evaluated.stale.length === 0 ? evaluated : yield* bind(chosen)
})
