import * as Schema from "effect/Schema"
import { type Venue, venueId } from "../experiment/Venue.js"
import type { Presence } from "./messages.js"

export class NoWorker extends Schema.TaggedError<NoWorker>()("NoWorker", { problem: Schema.String }) {
  override get message() {
    return this.problem
  }
  get remedy() {
    return "Start `cortex worker --queue <url>` on a machine with the same agent and isolation. `cortex resume` then continues an experiment that had begun."
  }
}

const venueOf = (worker: Presence, offer: string): Venue | undefined => {
  const answer = worker.answers[offer]
  return answer !== undefined && "agent" in answer ? answer : undefined
}

export const slotsFor = (workers: ReadonlyArray<Presence>, offer: string, venue: Venue): number =>
  workers.reduce((slots, worker) => {
    const own = venueOf(worker, offer)
    return own !== undefined && venueId(own) === venueId(venue) ? slots + worker.slots : slots
  }, 0)

const describe = ({ agent, isolation }: Venue) => `${agent.name} ${agent.version} with ${isolation} isolation`

const difference = (own: Venue, wanted: Venue | undefined) =>
  wanted && describe(own) === describe(wanted) ? "other personal settings or another default model" : describe(own)

/** Why no worker can take the work. */
export const noWorker = (workers: ReadonlyArray<Presence>, offer: string, wanted: Venue | undefined): NoWorker => {
  if (workers.length === 0) return new NoWorker({ problem: "No worker is connected to the queue." })
  const reasons = workers.map(({ answers: { [offer]: answer }, name }) =>
    answer === undefined
      ? `${name} has not answered`
      : "agent" in answer
        ? `${name} has ${difference(answer, wanted)}`
        : `${name}: ${answer.message}`,
  )
  return new NoWorker({ problem: `No worker can run ${wanted ? describe(wanted) : "this"}: ${reasons.join("; ")}` })
}

/**
 * The venue of a new experiment. Where the coordinator has the agent itself, workers must have the same one and
 * no weaker isolation. Among the rest, the stronger isolation wins, then the most slots.
 */
export const chooseVenue = (
  workers: ReadonlyArray<Presence>,
  offer: string,
  local: Venue | undefined,
): Venue | undefined => {
  const sealed = (venue: Venue) => Number(venue.isolation === "bubblewrap")
  return workers
    .flatMap((worker) => venueOf(worker, offer) ?? [])
    .filter(
      (venue) =>
        local === undefined ||
        (sealed(venue) >= sealed(local) && venueId({ ...local, isolation: venue.isolation }) === venueId(venue)),
    )
    .toSorted(
      (left, right) => sealed(right) - sealed(left) || slotsFor(workers, offer, right) - slotsFor(workers, offer, left),
    )[0]
}
