import { groupedBy } from "../groups.js"
import type { Course } from "./Course.js"
import type { Details } from "./Details.js"
import type { Experiment } from "./Experiment.js"
import type { History } from "./History.js"
import type { Rollout } from "./Rollout.js"

export interface Report {
  readonly experiment: Experiment
  readonly course: Course
  /** Null in the report of one named experiment. */
  readonly history: History | null
}

/** By rollout id. */
export type DetailsById = ReadonlyMap<string, Details>

/** At most `most` rollouts: the first of each task, arm and outcome, then the second of each, and so on. */
export const mostTelling = (rollouts: ReadonlyArray<Rollout>, most: number): ReadonlyArray<Rollout> =>
  [...groupedBy(rollouts, ({ arm, outcome, task }) => JSON.stringify([task, arm, outcome])).values()]
    .flatMap((alike) => alike.map((rollout, rank) => ({ rollout, rank })))
    .toSorted((left, right) => left.rank - right.rank)
    .slice(0, most)
    .map(({ rollout }) => rollout)
