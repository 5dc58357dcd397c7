import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Candidate, subjectOf } from "../../domain/mining/history.js"
import { explainShortfall, NothingMined } from "../../domain/mining/NothingMined.js"
import { describeSkip, isCircumstantial, type Skip } from "../../domain/mining/Skip.js"
import type { Project } from "../../domain/Project.js"
import type { WorkerCount } from "../../domain/settings/measurement.js"
import { fixIdentity, fixOf } from "../../domain/tasks/patch.js"
import { taskField } from "../../domain/tasks/taskYaml.js"
import { clip, count } from "../../domain/wording.js"
import { workersFor } from "../experiment/workersFor.js"
import { Git } from "../ports/Git.js"
import { note } from "../ports/Progress.js"
import { Store } from "../ports/Store.js"
import { openProofMemory } from "../preflight/proofMemory.js"
import { readShelves } from "../tasks/readShelves.js"
import { openDescriber } from "./describer.js"
import { type Mined, mineCommit } from "./mineCommit.js"
import { scanHistory, type ScanOptions } from "./scanHistory.js"
import { openSkipMemory } from "./skipMemory.js"

export interface MineOptions extends ScanOptions {
  /** How many tasks from this range the suite should hold, so that the same command resumes. */
  readonly count?: number | undefined
  readonly command?: string | undefined
  readonly neighbours?: number | undefined
  readonly describe?: boolean | undefined
  readonly parallel?: WorkerCount | undefined
}

export const DEFAULT_COUNT = 10
const DEFAULT_NEIGHBOURS = 50
/** After so many commits in a row whose tests cannot run here, older ones will hardly do better. */
const PATIENCE = 12

/** Turns the newest suitable commits into proven tasks. Writes only under `.evolve/`. */
export const mine = Effect.fn("mine")(function* (project: Project, options: MineOptions = {}) {
  const { command, count: wanted = DEFAULT_COUNT, neighbours = DEFAULT_NEIGHBOURS } = options
  const history = yield* scanHistory(project.root, options)
  const describer = options.describe ? yield* openDescriber(project) : undefined
  yield* (yield* Store).lock(join(project.paths.runs, ".mining.lock"), { activity: "mining" })
  const memory = yield* openProofMemory(project)
  const earlier = yield* openSkipMemory(project, [command, neighbours, describer !== undefined])

  const shelved = yield* readShelves(project, ["live", "quarantined", "removed"])
  const shelfOf = new Map(shelved.map((task) => [taskField(task, "mined_from"), task.shelf]))
  const fixes = new Set(shelved.map((task) => fixIdentity(fixOf(task))))
  const candidates = history.flatMap((entry) => ("candidate" in entry ? [entry.candidate] : []))
  const kept = candidates.filter(({ commit }) => shelfOf.get(commit.sha) === "live").length
  const queue = candidates.filter(({ commit }) => !shelfOf.has(commit.sha)).toReversed()
  const missing = Math.min(Math.max(0, wanted - kept), queue.length)
  yield* note(`${count(history.length, "commit")}, of which ${candidates.length} change both source and tests`)
  if (describer) yield* note(`--describe asks the agent about ${missing} times, once for each task`)

  const mined: Array<Mined> = []
  const skips = new Map<string, Skip>()
  let blocked = 0

  const attempt = Effect.fnUntraced(function* (candidate: Candidate) {
    const { sha } = candidate.commit
    const label = `${sha.slice(0, 7)} ${clip(subjectOf(candidate.commit), 60)}`
    const pathFirst = mined.at(-1)?.installs === false
    const known = earlier.recall(sha)
    const outcome = known
      ? Either.left(known)
      : yield* mineCommit(project, candidate, { memory, command, neighbours, pathFirst, describer, fixes })
    if (Either.isRight(outcome)) {
      blocked = 0
      mined.push(outcome.right)
      yield* note(`[${kept + mined.length}/${wanted}] task ${outcome.right.id} from ${label}`)
      return true
    }
    skips.set(sha, outcome.left)
    if (known) return false
    if (isCircumstantial(outcome.left)) blocked += 1
    yield* earlier.record(sha, outcome.left)
    yield* note(`skipped ${label}: ${describeSkip(outcome.left)}`)
    return false
  })
  const fillOnePlace = Effect.gen(function* () {
    for (let next = queue.pop(); next && blocked < PATIENCE; next = queue.pop()) if (yield* attempt(next)) return
  })
  const { workers } = yield* workersFor("preflight", project.settings.measurement.parallel, missing, options.parallel)
  yield* Effect.replicateEffect(fillOnePlace, missing, { concurrency: Math.max(1, workers), discard: true })

  const total = kept + mined.length
  const shallow = (yield* (yield* Git).run(project.root, ["rev-parse", "--is-shallow-repository"])).stdout.includes(
    "true",
  )
  const shortfall = total < wanted ? explainShortfall(history.length, [...skips.values()], shallow) : null
  if (shortfall && total === 0) return yield* new NothingMined(shortfall)

  const reached = new Set([...skips.keys(), ...mined.map(({ commit }) => commit)])
  const examined = shortfall ? history.length : history.findLastIndex(({ commit }) => reached.has(commit.sha)) + 1
  const skipped = history.slice(0, examined).flatMap((entry) => {
    const why = "skip" in entry ? entry.skip : skips.get(entry.commit.sha)
    const { sha } = entry.commit
    return why ? [{ commit: sha, subject: subjectOf(entry.commit), cause: why.cause, reason: describeSkip(why) }] : []
  })
  return {
    wanted,
    total,
    scanned: history.length,
    candidates: candidates.length,
    tried: reached.size,
    mined,
    skipped,
    shortfall,
    ...(describer && { cost_usd: describer.cost() }),
  }
}, Effect.scoped)

export type MineReport = Effect.Effect.Success<ReturnType<typeof mine>>
