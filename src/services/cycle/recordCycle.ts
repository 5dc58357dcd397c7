import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { instant } from "../../domain/cycle/dates.js"
import { writeJson } from "../../domain/cycle/Edit.js"
import { cycleFields, type Fields } from "../../domain/cycle/journal.js"
import { cycleKey, type Ruling, WrongState } from "../../domain/cycle/Ruling.js"
import { afterCycle, type CycleOutcome, type State } from "../../domain/cycle/State.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { findLiveItem } from "./items.js"
import { journalEdit, readState } from "./records.js"
import { nextFor, objection, overrulable, standingOf } from "./standing.js"
import { applyChange, exclusively } from "./transaction.js"

export interface CycleOptions {
  readonly outcome: CycleOutcome
  readonly name?: string | undefined
  /** The journal's words. Its figures come from the verdict. */
  readonly theme?: string | undefined
  readonly layer?: string | undefined
  readonly note?: string | undefined
  readonly force?: boolean | undefined
}

/** Checks a KEEP or KILL against the record, and gives the journal's account of it. */
const verified = Effect.fnUntraced(function* (
  project: Project,
  state: State,
  name: string,
  { force, layer, outcome, theme }: CycleOptions,
) {
  const standing = yield* standingOf(project, { candidate: name })
  const results = standing && cycleKey(standing.ruling)
  // `promote` or `bury` checked this verdict when it acted; what has changed since does not undo that.
  const awaited = state.unrecorded?.name === name && state.unrecorded.verdict === outcome
  // The original Cortex kept no list of results, only its last cycle.
  const repeats = state.last === outcome && state.last_name === name && (!results || state.recorded.length === 0)
  if (!awaited && (repeats || (results !== undefined && state.recorded.includes(results)))) {
    return yield* new WrongState({
      problem: `The cycle of ${name} is already recorded.`,
      remedy: "`cortex phase` says what comes next.",
    })
  }
  const problem = awaited
    ? undefined
    : objection(name, standing, (ruling: Ruling) => ruling.candidate === name && ruling.verdict === outcome)
  if (problem !== undefined && !force) return yield* overrulable(`record ${outcome}`, problem, nextFor(name, standing))

  const drafted = state.drafted?.name === name ? state.drafted : undefined
  const live = yield* findLiveItem(project, name)
  const fields: Fields = {
    theme: theme ?? drafted?.theme,
    layer: layer ?? drafted?.layer,
    paths: live && (live.paths.join(", ") || "none"),
    ...(standing && cycleFields(standing.ruling)),
    overruled: problem,
    DECISION: problem === undefined ? outcome : `${outcome} (with --force)`,
  }
  return { results, fields }
})

/** Records a cycle once: its journal entry, and the streak of cycles that kept nothing. */
export const recordCycle = Effect.fn("recordCycle")(function* (project: Project, options: CycleOptions) {
  const { name, note, outcome } = options
  if ((outcome === "BARREN") !== (name === undefined)) {
    return yield* new InvalidRequest({
      problem: "KEEP and KILL take a candidate's name, and BARREN takes none.",
      remedy: "Run `cortex cycle KEEP <name>`, `cortex cycle KILL <name>` or `cortex cycle BARREN`.",
    })
  }
  const before = yield* readState(project)
  const { fields, results } =
    name === undefined
      ? { results: undefined, fields: { DECISION: "BARREN (nothing to learn)" } }
      : yield* verified(project, before, name, options)
  const state = afterCycle(before, { outcome, name, results, at: instant(yield* Clock.currentTimeMillis) })
  yield* applyChange(project, [
    yield* journalEdit(project, name ?? "(barren)", { ...fields, note }),
    writeJson(project.paths.state, state),
  ])
  const limit = project.settings.collection.stop_after_barren_cycles
  const { barren_streak, cycles } = state
  return { outcome, name: name ?? null, cycles, barren_streak, limit, stop: barren_streak >= limit }
}, exclusively)
