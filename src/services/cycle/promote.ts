import * as Effect from "effect/Effect"
import { writeJson } from "../../domain/cycle/Edit.js"
import { nextAfter, type Ruling, WrongState } from "../../domain/cycle/Ruling.js"
import { shellWord } from "../../domain/shell.js"
import type { Project } from "../../domain/Project.js"
import { arrivalEdits, candidateParcel, listCandidates, findLiveItem } from "./items.js"
import { journalEdit, readState } from "./records.js"
import { type Moves, settleRemoval } from "./settleRemoval.js"
import { objection, overrulable, type Standing, standingOf } from "./standing.js"
import { applyChange, changingItems } from "./transaction.js"

/** The command that a candidate needs next. */
export const nextFor = (name: string, standing: Standing | undefined): string => {
  if (standing === undefined || standing.ruling.candidate !== name) return `cortex evaluate ${shellWord(name)}`
  return nextAfter(
    standing.stale.length === 0 ? standing.ruling : { ...standing.ruling, verdict: "RERUN", finished: true },
  )
}

/** Notes that a verdict was carried out, so that an interrupted cycle is still recorded. */
export const awaitingCycle = (project: Project, name: string, verdict: string) =>
  Effect.map(readState(project), (state) => writeJson(project.paths.state, { ...state, unrecorded: { name, verdict } }))

/** Makes a candidate live, on a KEEP or an accepted swap that still holds. */
export const promote = Effect.fn("promote")(function* (
  project: Project,
  { force = false, name }: { readonly name: string; readonly force?: boolean | undefined },
) {
  const standing = yield* standingOf(project, { candidate: name })
  const kept = (ruling: Ruling) =>
    ruling.candidate === name &&
    (ruling.verdict === "KEEP" || (ruling.verdict === "ACCEPT" && ruling.candidate_fired_runs !== 0))
  const problem = objection(name, standing, kept)
  if (problem === undefined && standing?.ruling.mode === "replace")
    return yield* settleRemoval(project, standing.ruling)

  if (!(yield* listCandidates(project)).includes(name)) {
    const live = (yield* findLiveItem(project, name)) !== undefined
    return yield* new WrongState({
      problem: live ? `${name} is already live.` : `There is no candidate "${name}" in .evolve/candidate.`,
      remedy: "`cortex phase` says what comes next.",
    })
  }
  const { edits, promoted } = yield* arrivalEdits(project, yield* candidateParcel(project, name))
  if (problem !== undefined && !force) return yield* overrulable("promote", problem, nextFor(name, standing))

  const record =
    problem === undefined
      ? yield* awaitingCycle(project, name, "KEEP")
      : yield* journalEdit(project, name, { kind: promoted.kind, action: "promoted with --force", overruled: problem })
  yield* applyChange(project, [...edits, record])
  const moves: Moves = {
    promoted,
    buried: [],
    verdict: standing?.ruling.verdict ?? null,
    forced: problem !== undefined,
    next: problem === undefined ? `cortex cycle KEEP ${shellWord(name)}` : null,
  }
  return moves
}, changingItems)
