/**
 * Which of many items can go. It removes them all at once and screens every task. When a task breaks, it bisects on
 * that task alone and puts the culprit back. What is left removed must then pass a removal test as one set.
 */
import type { Policy, Request } from "../experiment/Policy.js"
import { noRuns, withRun, type Counts } from "../stats/Counts.js"
import { best, sum } from "../stats/numbers.js"
import * as Guard from "./Guard.js"
import { cellOf, emptyLedger, record, type Ledger } from "./Ledger.js"
import { BASE, countPending, type Observation } from "./Observation.js"
import { nextRemoval, observeRemoval, removalPolicy, type RemovalState, type RemovalVerdict } from "./removal.js"
import * as Search from "./Search.js"
import type { History } from "./Summary.js"

export interface PruneItem {
  readonly name: string
  /** The tasks on which it should load. */
  readonly tasks: ReadonlyArray<string>
}

export interface GroupPruneDesign {
  readonly seed: number
  /** Of two items that cover for each other, the earlier goes. */
  readonly items: ReadonlyArray<PruneItem>
  readonly history?: History | undefined
  /** As for one removal, but for the whole set. */
  readonly margin?: number | undefined
  readonly alpha?: number | undefined
}

/** Names the arm without these items. It is a bit mask over the design's items, so it stays short enough for a path. */
export const encodeArm = (design: GroupPruneDesign, removed: ReadonlyArray<string>, label = "without"): string => {
  const gone = new Set(removed)
  const mask = design.items.reduce(
    (bits, { name }, index) => (gone.has(name) ? bits | (1n << BigInt(index)) : bits),
    0n,
  )
  return mask === 0n ? BASE : `${label}-${mask.toString(16)}`
}

/** The items that an arm goes without. None for the base. */
export const decodeArm = (design: GroupPruneDesign, arm: string): ReadonlyArray<string> => {
  const mask = BigInt(`0x${/-([0-9a-f]+)$/.exec(arm)?.[1] ?? "0"}`)
  return design.items.filter((_, index) => (mask >> BigInt(index)) & 1n).map(({ name }) => name)
}

export interface ItemOutcome {
  readonly name: string
  readonly verdict: RemovalVerdict["verdict"]
  /** For REJECT: the task that broke without it. */
  readonly task: string | null
}

/** One outcome for each item, in the design's order. The accepted ones were confirmed together. */
export type GroupPruneVerdict = ReadonlyArray<ItemOutcome>

type Phase =
  | { readonly _tag: "Screen" }
  /** `mustFind` follows a failed confirmation: some item goes back, so that the next one tests a smaller set. */
  | { readonly _tag: "Search"; readonly search: Search.Search; readonly mustFind: boolean }
  /** Rows count from the first of its own arm on, since earlier ones were not launched as pairs. */
  | { readonly _tag: "Confirm"; readonly removal: RemovalState; readonly begun: boolean }
  | { readonly _tag: "Done" }

export interface GroupPruneState {
  readonly design: GroupPruneDesign
  readonly ledger: Ledger
  readonly phase: Phase
  /** Items with no outcome yet. */
  readonly removed: ReadonlyArray<string>
  readonly outcomes: ReadonlyArray<ItemOutcome>
  /** Tasks not yet shown to be unharmed, with their counts since an item last went back. */
  readonly unscreened: ReadonlyMap<string, Counts>
  /** The items seen loading; undefined until a row reports any list. */
  readonly loaded: ReadonlySet<string> | undefined
  readonly confirmations: number
  /** The latest joint confirmation. */
  readonly confirmation: RemovalState | undefined
}

const SUSPICION: Guard.Suspicion = { broken: 0.2, eroded: 0.1 }
const CLEARED = 0.02
const ALARM = 0.9
const FEWEST_BASE_RUNS = 2
const MOST_SCREEN_RUNS = 12
/** Rollouts at once on one question. More would mostly repeat each other. */
const MOST_PENDING = 4

const baseOf = ({ ledger }: GroupPruneState, task: string): Counts => cellOf(ledger, BASE, task)

const screenOf = (state: GroupPruneState, id: string, candidate: Counts): Guard.Assessment =>
  Guard.assess(Guard.startGuard([{ id, reachable: true, base: baseOf(state, id), candidate }], SUSPICION))

const tasksOf = (design: GroupPruneDesign, names: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...new Set(design.items.filter(({ name }) => names.includes(name)).flatMap(({ tasks }) => tasks)),
]

const settle = (
  state: GroupPruneState,
  names: ReadonlyArray<string>,
  verdict: ItemOutcome["verdict"],
  task: string | null = null,
): GroupPruneState => ({
  ...state,
  removed: state.removed.filter((name) => !names.includes(name)),
  outcomes: [...state.outcomes, ...names.map((name) => ({ name, verdict, task }))],
})

const screened = (state: GroupPruneState, task: string): GroupPruneState => ({
  ...state,
  unscreened: new Map([...state.unscreened].filter(([id]) => id !== task)),
})

const startSearch = (state: GroupPruneState, task: string, counts: Counts, mustFind: boolean): GroupPruneState => {
  const suspects = state.design.items
    .filter(({ name }) => state.removed.includes(name))
    .map(({ name, tasks }) => ({ name, weight: tasks.includes(task) ? 1 : 0.01 }))
  const probes = new Map([
    [0, baseOf(state, task)],
    [suspects.length, counts],
  ])
  return { ...state, phase: { _tag: "Search", search: { task, suspects, probes }, mustFind } }
}

const startConfirmation = (before: GroupPruneState): GroupPruneState => {
  const { design, loaded } = before
  const state = settle(before, loaded ? before.removed.filter((name) => !loaded.has(name)) : [], "UNMEASURED")
  if (state.removed.length === 0) return { ...state, phase: { _tag: "Done" } }
  const attempt = state.confirmations + 1
  const removal = removalPolicy({
    seed: design.seed + attempt,
    arm: encodeArm(design, state.removed, "confirm"),
    tasks: tasksOf(design, state.removed).map((id) => ({ id, reachable: true })),
    history: design.history,
    margin: design.margin,
    // These shares add up to alpha over any number of attempts.
    alpha: (design.alpha ?? 0.05) / (attempt * (attempt + 1)),
  }).initial
  return { ...state, confirmations: attempt, confirmation: removal, phase: { _tag: "Confirm", removal, begun: false } }
}

const searchArm = ({ design }: GroupPruneState, search: Search.Search, removed: number): string =>
  encodeArm(
    design,
    search.suspects.slice(0, removed).map(({ name }) => name),
  )

/** Whether rollouts of the task keep coming back invalid, in whichever arms. */
const isUnrunnable = ({ ledger }: GroupPruneState, task: string): boolean => {
  const cells = [...ledger.arms.keys()].map((arm) => cellOf(ledger, arm, task))
  const invalid = sum(cells, (cell) => cell.invalid)
  return cells.some((cell) => cell.abandoned && cell.invalid >= 3) || invalid >= 3 + sum(cells, (cell) => cell.runs)
}

/** Items that load on an unrunnable task cannot be cleared. */
const giveUp = (state: GroupPruneState, task: string): GroupPruneState => {
  const blind = state.design.items.filter(({ name, tasks }) => state.removed.includes(name) && tasks.includes(task))
  const names = blind.map(({ name }) => name)
  return { ...screened(settle(state, names, "RERUN"), task), phase: { _tag: "Screen" } }
}

const advanceScreen = (state: GroupPruneState): GroupPruneState | undefined => {
  if (state.unscreened.size === 0 || state.removed.length === 0) return startConfirmation(state)
  for (const [task, counts] of state.unscreened) {
    if (isUnrunnable(state, task)) return giveUp(state, task)
    if (baseOf(state, task).runs < FEWEST_BASE_RUNS) continue
    const { harm } = screenOf(state, task, counts)
    const spent = counts.runs >= MOST_SCREEN_RUNS
    if (harm >= (spent ? 0.5 : ALARM)) return startSearch(state, task, counts, false)
    if (spent || harm <= CLEARED) return screened(state, task)
  }
  return undefined
}

const advanceSearch = (state: GroupPruneState, search: Search.Search, mustFind: boolean) => {
  if (isUnrunnable(state, search.task)) return giveUp(state, search.task)
  const conclusion = Search.conclusion(search)
  if (conclusion === undefined) return undefined
  const culprit = conclusion === "found" || mustFind ? Search.primeSuspect(search) : undefined
  const phase = { _tag: "Screen" } as const
  if (culprit === undefined) return { ...screened(state, search.task), phase }
  const stale = tasksOf(state.design, [culprit]).filter((task) => state.unscreened.has(task))
  const fresh = [...stale, search.task].map((task) => [task, noRuns] as const)
  const unscreened = new Map([...state.unscreened, ...fresh])
  return { ...settle(state, [culprit], "REJECT", search.task), unscreened, phase }
}

const advanceConfirmation = (state: GroupPruneState, { outcome, assessment }: RemovalState) => {
  if (outcome === undefined) return undefined
  const worst = outcome.verdict === "REJECT" ? Guard.worstHit(assessment) : undefined
  if (worst) return startSearch(state, worst.id, worst.candidate, true)
  return { ...settle(state, state.removed, outcome.verdict), phase: { _tag: "Done" } as const }
}

const step = (state: GroupPruneState): GroupPruneState | undefined => {
  const { phase } = state
  switch (phase._tag) {
    case "Screen":
      return advanceScreen(state)
    case "Search":
      return advanceSearch(state, phase.search, phase.mustFind)
    case "Confirm":
      return advanceConfirmation(state, phase.removal)
    case "Done":
      return undefined
  }
}

/** Moves on until a rollout is needed. */
const advance = (state: GroupPruneState): GroupPruneState => {
  const moved = step(state)
  return moved === undefined ? state : advance(moved)
}

const learn = (state: GroupPruneState, row: Observation): GroupPruneState => {
  const { phase } = state
  if (phase._tag === "Confirm") {
    const own = row.arm === phase.removal.arm
    if (!phase.begun) return { ...state, phase: { ...phase, begun: own } }
    const removal = observeRemoval(phase.removal, row)
    return { ...state, confirmation: removal, phase: { ...phase, removal } }
  }
  if (!row.valid) return state
  if (phase._tag === "Search" && row.task === phase.search.task) {
    const removed = decodeArm(state.design, row.arm).length
    if (row.arm !== searchArm(state, phase.search, removed)) return state
    return { ...state, phase: { ...phase, search: Search.withProbe(phase.search, removed, row.pass) } }
  }
  const counts = state.unscreened.get(row.task)
  if (counts === undefined || row.arm !== encodeArm(state.design, state.removed)) return state
  return { ...state, unscreened: new Map(state.unscreened).set(row.task, withRun(counts, row.pass)) }
}

const observe = (state: GroupPruneState, row: Observation): GroupPruneState => {
  const loaded = row.valid && row.loadedItems ? new Set([...(state.loaded ?? []), ...row.loadedItems]) : state.loaded
  return advance(learn({ ...state, ledger: record(state.ledger, row), loaded }, row))
}

const nextInScreen = (state: GroupPruneState, pending: ReadonlyArray<Request>): Request | undefined => {
  const arm = encodeArm(state.design, state.removed)
  const probes = [...state.unscreened].flatMap(([task, counts]): ReadonlyArray<Guard.Probe> => {
    if (countPending(pending, task) >= MOST_PENDING) return []
    const baseRuns = baseOf(state, task).runs + countPending(pending, task, BASE)
    if (baseRuns < FEWEST_BASE_RUNS) return [{ task, arm: BASE, worth: 1 }]
    const probe = Guard.bestProbe(screenOf(state, task, counts).leads, arm, pending)
    return probe ? [baseRuns > 2 * MOST_SCREEN_RUNS ? { ...probe, arm } : probe] : []
  })
  const probe = best(probes, ({ worth }) => worth)
  return probe && { task: probe.task, arm: probe.arm }
}

const next = (state: GroupPruneState, pending: ReadonlyArray<Request>): Request | undefined => {
  const { phase } = state
  switch (phase._tag) {
    case "Screen":
      return nextInScreen(state, pending)
    case "Search": {
      const { search } = phase
      if (countPending(pending, search.task) >= MOST_PENDING) return undefined
      const removed = Search.nextProbe(search, countPending(pending, search.task, BASE))
      return { task: search.task, arm: searchArm(state, search, removed) }
    }
    case "Confirm": {
      const { removal } = phase
      if (phase.begun) return nextRemoval(removal, pending)
      const opener = pending.findIndex(({ arm }) => arm === removal.arm)
      if (opener >= 0) return nextRemoval(removal, pending.slice(opener + 1))
      const task = removal.guard.tasks[0]?.id
      return task === undefined ? undefined : { task, arm: removal.arm }
    }
    case "Done":
      return undefined
  }
}

export const groupPrunePolicy = (design: GroupPruneDesign): Policy<GroupPruneState, Observation, GroupPruneVerdict> => {
  const names = design.items.map(({ name }) => name)
  const start: GroupPruneState = {
    design,
    ledger: emptyLedger,
    phase: { _tag: "Screen" },
    removed: names,
    outcomes: [],
    unscreened: new Map(tasksOf(design, names).map((task) => [task, noRuns])),
    loaded: undefined,
    confirmations: 0,
    confirmation: undefined,
  }
  const unreached = design.items.filter(({ tasks }) => tasks.length === 0).map(({ name }) => name)
  return {
    initial: advance(settle(start, unreached, "UNMEASURED")),
    observe,
    next,
    verdict: ({ phase, outcomes }) =>
      phase._tag === "Done" ? outcomes.toSorted((a, b) => names.indexOf(a.name) - names.indexOf(b.name)) : undefined,
  }
}
