import * as Effect from "effect/Effect"
import { type Edit, writeJson } from "../../domain/cycle/Edit.js"
import { pruneFields } from "../../domain/cycle/journal.js"
import { reasonOf, removalsOf, resultsPath, type Ruling, WrongState } from "../../domain/cycle/Ruling.js"
import type { Project } from "../../domain/Project.js"
import { type PlanItem, updateItems } from "../../domain/prune/Plan.js"
import {
  arrivalEdits,
  type Burial,
  burialEdits,
  candidateParcel,
  listCandidates,
  findLiveItem,
  liveParcels,
} from "./items.js"
import { journalEdit, readPlan } from "./records.js"
import { applyChange } from "./transaction.js"

/** What a command moved. */
export interface Moves {
  readonly promoted: { readonly name: string; readonly kind: string; readonly location: string } | null
  readonly buried: ReadonlyArray<{
    readonly name: string
    readonly from: string
    readonly why: string
    readonly grave: string
  }>
  /** Null when nothing was measured. */
  readonly verdict: string | null
  readonly forced: boolean
  readonly next: string | null
}

/** Marks a ruling's items in the approved plan, if there is one. */
export const planEdits = Effect.fnUntraced(function* (project: Project, ruling: Ruling, acceptedAction: string) {
  const plan = yield* readPlan(project)
  if (plan?.status !== "approved" || ruling.candidate !== null) return []
  const marks = removalsOf(ruling).map(({ because, name, verdict }): Partial<PlanItem> & { name: string } => ({
    name,
    verdict,
    results: resultsPath(ruling),
    note: because.join(" "),
    ...(verdict === "RERUN"
      ? { state: "pending" }
      : { state: "decided", action: verdict === "ACCEPT" ? acceptedAction : "kept" }),
  }))
  return [writeJson(project.paths.prunePlan, updateItems(plan, marks))] as ReadonlyArray<Edit>
})

/** The swap's candidate, unless the swap has already been carried out. */
const incoming = Effect.fnUntraced(function* (project: Project, name: string, accepted: boolean) {
  if ((yield* listCandidates(project)).includes(name)) return yield* candidateParcel(project, name)
  if (!accepted || (yield* findLiveItem(project, name)) !== undefined) return undefined
  return yield* new WrongState({
    problem: `The verdict is on a swap for ${name}, and that candidate is gone.`,
    remedy: `Bring it back with \`cortex restore ${name}\`, or measure the removal alone.`,
  })
})

/**
 * Carries out a verdict on a removal or a swap, whole, since only the whole was measured. A replacement that never
 * loaded is buried too. The caller has checked that the verdict holds, and is within `changingItems`.
 */
export const settleRemoval = Effect.fn("settleRemoval")(function* (project: Project, ruling: Ruling, why?: string) {
  const accepted = removalsOf(ruling).filter(({ verdict }) => verdict === "ACCEPT")
  const promotes = accepted.length > 0 && ruling.candidate_fired_runs !== 0
  const candidate = ruling.candidate === null ? undefined : yield* incoming(project, ruling.candidate, promotes)
  // Once a narrowing is carried out, the live item of that name is the newcomer, and nothing is left to bury.
  const narrowed = candidate === undefined && accepted.some(({ name }) => name === ruling.candidate)
  const leaving = yield* liveParcels(project, narrowed ? [] : accepted.map(({ name }) => name))
  const burials: Array<Burial> = leaving.map((parcel) => ({
    parcel,
    from: "live",
    why: why ?? reasonOf(accepted.find(({ name }) => name === parcel.name) ?? ruling),
  }))
  if (candidate !== undefined && !promotes) {
    const reason = accepted.length > 0 ? "it never loaded, so it was never measured" : reasonOf(ruling)
    burials.push({ parcel: candidate, from: "candidate", why: why ?? reason })
  }
  const { buried, edits } = yield* burialEdits(project, burials)
  const arrival = candidate !== undefined && promotes ? yield* arrivalEdits(project, candidate, leaving) : undefined
  const actions = [
    ...buried.map(({ from, name }) => `buried ${from === "candidate" ? "the candidate " : ""}${name}`),
    ...(arrival ? [`promoted ${arrival.promoted.name}`] : []),
  ]
  const isRepeat = actions.length === 0 && (accepted.length > 0 || ruling.candidate !== null)
  yield* applyChange(project, [
    ...edits,
    ...(arrival?.edits ?? []),
    ...(isRepeat ? [] : [yield* journalEdit(project, "prune", pruneFields(ruling, actions.join("; ") || "kept"))]),
    ...(yield* planEdits(project, ruling, "buried")),
  ])
  const moves: Moves = {
    promoted: arrival?.promoted ?? null,
    buried,
    verdict: ruling.verdict,
    forced: false,
    next: null,
  }
  return moves
})
