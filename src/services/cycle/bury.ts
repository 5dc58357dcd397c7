import * as Effect from "effect/Effect"
import type { Edit } from "../../domain/cycle/Edit.js"
import type { Origin } from "../../domain/cycle/graveyard.js"
import { reasonOf, removalsOf, type Ruling, WrongState } from "../../domain/cycle/Ruling.js"
import { shellWord } from "../../domain/shell.js"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { type Burial, burialEdits, candidateParcel, listCandidates, findLiveItem, liveParcels } from "./items.js"
import { journalEdit } from "./records.js"
import { type Moves, settleRemoval } from "./settleRemoval.js"
import { awaitingCycle, nextFor, objection, overrulable, standingOf } from "./standing.js"
import { applyChange, changingItems } from "./transaction.js"

export interface BuryOptions {
  readonly name: string
  /** May be left out when only one place has the name. */
  readonly from?: Origin | undefined
  /** The verdict's reason when absent. */
  readonly why?: string | undefined
  readonly force?: boolean | undefined
}

const absent = (name: string, what: string) =>
  new WrongState({
    problem: `There is no ${what} "${name}".`,
    remedy: "`cortex status` and `cortex skills` list what there is.",
  })

const inter = Effect.fnUntraced(function* (
  project: Project,
  burial: Burial,
  record: ReadonlyArray<Edit>,
  outcome: Pick<Moves, "verdict" | "forced" | "next">,
) {
  const { buried, edits } = yield* burialEdits(project, [burial])
  yield* applyChange(project, [...edits, ...record])
  const moves: Moves = { promoted: null, buried, ...outcome }
  return moves
})

/** The grave says that no verdict put the item there, so that nobody later reads it as disproved. */
const interWithoutVerdict = Effect.fnUntraced(function* (
  project: Project,
  { from, parcel }: Omit<Burial, "why">,
  facts: {
    readonly problem: string
    readonly why: string | undefined
    readonly verdict: string | null
    readonly forced: boolean
  },
) {
  const { forced, problem, verdict } = facts
  const why = `${facts.why ?? "no reason given"} [${forced ? "forced" : "withdrawn"}: ${problem}]`
  const action = `buried from ${from}${forced ? " with --force" : ", unmeasured"}`
  const entry = yield* journalEdit(project, parcel.name, { kind: parcel.kind, action, why })
  return yield* inter(project, { parcel, from, why }, [entry], { verdict, forced, next: null })
})

const buryCandidate = Effect.fnUntraced(function* (project: Project, { force, name, why }: BuryOptions) {
  const standing = yield* standingOf(project, { candidate: name })
  const present = (yield* listCandidates(project)).includes(name)
  const lost = ({ candidate, candidate_fired_runs, verdict }: Ruling) =>
    candidate === name &&
    (["KILL", "REJECT", "UNMEASURED"].includes(verdict) || (verdict === "ACCEPT" && candidate_fired_runs === 0))
  const problem = objection(name, standing, lost)
  if (problem === undefined && standing?.ruling.mode === "replace")
    return yield* settleRemoval(project, standing.ruling, why)
  if (!present) return yield* absent(name, "candidate")

  const burial = { parcel: yield* candidateParcel(project, name), from: "candidate" } as const
  const verdict = standing?.ruling.verdict ?? null
  if (problem === undefined && standing !== undefined) {
    const { edits, next } = yield* awaitingCycle(project, name, standing.ruling)
    return yield* inter(project, { ...burial, why: why ?? reasonOf(standing.ruling) }, edits, {
      verdict,
      forced: false,
      next,
    })
  }
  // A draft that was never measured makes no claim, so it may be withdrawn freely.
  const forced = standing !== undefined
  if (forced && !force) return yield* overrulable("bury it as killed", problem ?? "", nextFor(name, standing))
  return yield* interWithoutVerdict(project, burial, { problem: problem ?? "", why, verdict, forced })
})

const buryLive = Effect.fnUntraced(function* (project: Project, { force, name, why }: BuryOptions) {
  const standing = yield* standingOf(project, { replaced: [name] })
  // After a narrowing, the live item of that name is the newcomer, whose removal nobody measured.
  const isNewcomer = standing?.ruling.candidate === name && !(yield* listCandidates(project)).includes(name)
  const accepted = (ruling: Ruling) => removalsOf(ruling).some((it) => it.name === name && it.verdict === "ACCEPT")
  const problem = objection(`removing ${name}`, isNewcomer ? undefined : standing, accepted)
  if (problem === undefined && standing !== undefined) return yield* settleRemoval(project, standing.ruling, why)

  const [parcel] = yield* liveParcels(project, [name])
  if (parcel === undefined) return yield* absent(name, "live skill or rule")
  if (!force)
    return yield* overrulable(
      "bury a live item without ACCEPT",
      problem ?? "",
      `cortex prune plan --items ${shellWord(name)}`,
    )
  const facts = { problem: problem ?? "", why, verdict: standing?.ruling.verdict ?? null, forced: true }
  return yield* interWithoutVerdict(project, { parcel, from: "live" }, facts)
})

const originOf = Effect.fnUntraced(function* (project: Project, name: string) {
  const isCandidate = (yield* listCandidates(project)).includes(name)
  const isLive = (yield* findLiveItem(project, name)) !== undefined
  if (!isCandidate && !isLive) return yield* absent(name, "candidate, skill or rule")
  if (isCandidate !== isLive) return isLive ? "live" : "candidate"
  return yield* new InvalidRequest({
    problem: `Both a candidate and a live item are named "${name}".`,
    remedy: "Add --from candidate or --from live.",
  })
})

/** Moves a killed candidate, or a live item whose removal was accepted, to the graveyard. */
export const bury = Effect.fn("bury")(function* (project: Project, options: BuryOptions) {
  const from = options.from ?? (yield* originOf(project, options.name))
  return yield* from === "live" ? buryLive(project, options) : buryCandidate(project, options)
}, changingItems)
