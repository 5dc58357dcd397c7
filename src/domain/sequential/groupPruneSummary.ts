import { count } from "../wording.js"
import { groupPrunePolicy, type GroupPruneDesign, type GroupPruneState, type ItemOutcome } from "./groupPrune.js"
import { forecastRemoval, summarizeRemoval, type RemovalSummary } from "./removal.js"
import { TOO_MANY_INVALID, type Forecast } from "./Summary.js"

export interface ItemSummary {
  readonly name: string
  readonly verdict: ItemOutcome["verdict"] | "INCONCLUSIVE"
  /** For REJECT: the task that broke without it. */
  readonly task: string | null
  readonly reason: string
}

export interface GroupPruneSummary {
  readonly finished: boolean
  readonly items: ReadonlyArray<ItemSummary>
  /** The latest test of the removed items as one set, with its effect, counts and evidence. */
  readonly confirmation: RemovalSummary | null
  readonly rollouts: number
  readonly furtherRollouts: number
}

const SCREEN_RUNS_PER_TASK = 9
const SHARE_NEEDED = 0.2

const reasonFor = ({ verdict, task }: Omit<ItemSummary, "reason">, accepted: number): string =>
  ({
    ACCEPT:
      accepted > 1
        ? `No loss showed with all ${count(accepted, "item")} removed together.`
        : "No loss showed without it.",
    REJECT: task === null ? "The pass rate fell without it." : `Task ${task} fails without it.`,
    UNMEASURED: "It was never seen loading, so these tasks cannot say whether it is needed.",
    RERUN: TOO_MANY_INVALID,
    INCONCLUSIVE: "Its removal has not been confirmed yet.",
  })[verdict]

/** Screening these tasks, and finding the items that are needed if a fifth are. */
const searchRollouts = (tasks: number, items: number): number =>
  Math.ceil(tasks * SCREEN_RUNS_PER_TASK + SHARE_NEEDED * items * (6 + 2 * Math.log2(items + 1)))

const CONFIRMATION_ROLLOUTS = 60

export const summarizeGroupPrune = (state: GroupPruneState): GroupPruneSummary => {
  const accepted = state.outcomes.filter(({ verdict }) => verdict === "ACCEPT").length
  const confirmation = state.confirmation ? summarizeRemoval(state.confirmation) : null
  const searching = searchRollouts(state.unscreened.size, state.removed.length) + CONFIRMATION_ROLLOUTS
  return {
    finished: state.phase._tag === "Done",
    items: state.design.items.map(({ name }) => {
      const outcome = state.outcomes.find((each) => each.name === name) ?? {
        name,
        verdict: "INCONCLUSIVE" as const,
        task: null,
      }
      return { ...outcome, reason: reasonFor(outcome, accepted) }
    }),
    confirmation,
    rollouts: state.ledger.rows,
    furtherRollouts: { Screen: searching, Search: searching, Confirm: confirmation?.furtherRollouts ?? 0, Done: 0 }[
      state.phase._tag
    ],
  }
}

export const forecastGroupPrune = (design: GroupPruneDesign): Forecast => {
  const { unscreened, removed } = groupPrunePolicy(design).initial
  const tasks = [...unscreened.keys()].map((id) => ({ id, reachable: true }))
  const confirmation = forecastRemoval({ ...design, tasks, alpha: (design.alpha ?? 0.05) / 2 })
  return {
    minimum: 2 * tasks.length + confirmation.minimum,
    expected: searchRollouts(tasks.length, removed.length) + confirmation.expected,
  }
}
