import * as Schema from "effect/Schema"

const Tally = Schema.optionalWith(Schema.NonNegativeInt, { default: () => 0, nullable: true })
const Text = Schema.optional(Schema.NullOr(Schema.String))

/** `.evolve/state.json`. Any key may be absent. */
export const State = Schema.Struct({
  barren_streak: Tally,
  cycles: Tally,
  last: Text,
  last_at: Text,
  last_name: Text,
  /** How many cycles each candidate has had. */
  names: Schema.optionalWith(Schema.Record({ key: Schema.String, value: Schema.Number }), { default: () => ({}) }),
  /** The candidates and results files that cycles were recorded from, so that none counts twice. */
  recorded: Schema.optionalWith(Schema.Array(Schema.String), { default: () => [] }),
  /** A candidate that was promoted or buried on its verdict, until `cycle` records it. */
  unrecorded: Schema.optional(Schema.Struct({ name: Schema.String, verdict: Schema.String })),
  /** Why `cortex evolve` drafted its candidate, for the journal. */
  drafted: Schema.optional(Schema.Struct({ name: Schema.String, theme: Schema.String, layer: Schema.String })),
  last_prune_model: Text,
  last_prune_at: Text,
})
export type State = typeof State.Type

export type CycleOutcome = "KEEP" | "KILL" | "BARREN"

const cyclesOf = (state: State, name: string): number =>
  Object.hasOwn(state.names, name) ? (state.names[name] ?? 0) : 0

export const afterCycle = (
  state: State,
  cycle: {
    readonly outcome: CycleOutcome
    readonly at: string
    readonly name?: string | undefined
    readonly results?: string | undefined
  },
): State => ({
  ...state,
  barren_streak: cycle.outcome === "KEEP" ? 0 : state.barren_streak + 1,
  cycles: state.cycles + 1,
  last: cycle.outcome,
  last_at: cycle.at,
  last_name: cycle.name ?? "",
  names: cycle.name === undefined ? state.names : { ...state.names, [cycle.name]: cyclesOf(state, cycle.name) + 1 },
  recorded: cycle.results === undefined ? state.recorded : [...state.recorded, cycle.results],
  unrecorded: state.unrecorded?.name === cycle.name ? undefined : state.unrecorded,
  drafted: state.drafted?.name === cycle.name ? undefined : state.drafted,
})
