import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { writeJson } from "../../domain/cycle/Edit.js"
import { cycleKey, reasonOf, removalsOf, resultsPath, type Ruling, VerdictMismatch } from "../../domain/cycle/Ruling.js"
import type { Header } from "../../domain/evolve/Header.js"
import type { Project } from "../../domain/Project.js"
import { shellWord } from "../../domain/shell.js"
import { boundVerdict, type Subject } from "../evolve/boundVerdict.js"
import { readCandidate } from "../evolve/change.js"
import { nextCommand } from "../evolve/nextCommand.js"
import type { Score } from "../evolve/scoreResults.js"
import { ifSound } from "../files.js"
import { liveItems } from "../routing/liveItems.js"
import { listCandidates } from "./items.js"
import { readState } from "./records.js"

/** A recorded verdict, with what has changed since it was measured. */
export interface Standing {
  readonly ruling: Score
  readonly stale: ReadonlyArray<string>
}

/** Whether the candidate's folder holds something other than what was measured under its name. */
const isAnotherDraft = Effect.fnUntraced(function* (project: Project, name: string, header: Header) {
  if (!(yield* listCandidates(project)).includes(name)) return false
  const present = yield* ifSound(readCandidate(project, name))
  return !Option.exists(present, ({ hash }) => hash === (header.candidates[name] ?? hash))
})

export const standingOf = Effect.fnUntraced(function* (project: Project, subject: Subject) {
  const bound = yield* boundVerdict(project, subject)
  if (bound === undefined) return undefined
  if (subject.candidate !== undefined && (yield* isAnotherDraft(project, subject.candidate, bound.header)))
    return undefined
  // A group's accepted items may have been dispensable only because those that it kept covered for them.
  const kept = bound.score.kind === "prune" ? removalsOf(bound.score).filter(({ verdict }) => verdict !== "ACCEPT") : []
  const live = new Set(kept.length === 0 ? [] : (yield* liveItems(project)).items.map(({ name }) => name))
  const gone = kept.filter(({ name }) => !live.has(name)).map(({ name }) => `${name} is no longer live`)
  const standing: Standing = { ruling: bound.score, stale: [...bound.stale, ...gone] }
  return standing
})

/** Why the record does not support a claim about `name`; nothing when it does. */
export const objection = (
  name: string,
  standing: Standing | undefined,
  supports: (ruling: Ruling) => boolean,
): string | undefined => {
  if (standing === undefined) return `${name} has not been measured as it stands`
  const { ruling, stale } = standing
  if (!supports(ruling)) return `the verdict on ${name} is ${reasonOf(ruling)}, in ${resultsPath(ruling)}`
  return stale.length === 0 ? undefined : `the ${ruling.verdict} on ${name} no longer holds: ${stale.join("; ")}`
}

export const overrulable = (action: string, problem: string, next: string) =>
  new VerdictMismatch({
    problem: `Cannot ${action}: ${problem}.`,
    remedy: `Run \`${next}\`. To overrule the evidence instead, add --force; the journal records that.`,
  })

/** The command that a candidate needs next. */
export const nextFor = (name: string, standing: Standing | undefined): string => {
  if (standing === undefined || standing.ruling.candidate !== name) return `cortex evaluate ${shellWord(name)}`
  const { ruling, stale } = standing
  if (stale.length === 0) return nextCommand(ruling)
  const swap = ruling.replaced.length === 0 ? "" : ` --replace ${shellWord(ruling.replaced.join(" "))}`
  return `cortex evaluate ${shellWord(name)}${swap}`
}

/** Notes that a KEEP or KILL was carried out, so that its cycle is recorded even after an interruption. */
export const awaitingCycle = Effect.fnUntraced(function* (project: Project, name: string, ruling: Ruling) {
  const state = yield* readState(project)
  if (state.recorded.includes(cycleKey(ruling))) return { edits: [], next: null }
  return {
    edits: [writeJson(project.paths.state, { ...state, unrecorded: { name, verdict: ruling.verdict } })],
    next: `cortex cycle ${ruling.verdict} ${shellWord(name)}`,
  }
})
