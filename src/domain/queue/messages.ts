import * as Schema from "effect/Schema"
import { CheckJob, CheckResult, Conditions, RolloutResult } from "../experiment/Job.js"
import { Evidence, Recourse } from "../experiment/Row.js"
import { Venue, venueId } from "../experiment/Venue.js"
import { fingerprintOf } from "../files/digest.js"

/** Raised when a message changes shape, so that different versions of Cortex never meet. */
export const PREFIX = "cortex1"

/** The most that one starting tree, task or harness may weigh on the wire. */
export const MAX_INPUT_BYTES = 256 * 2 ** 20

export const keys = {
  workers: `${PREFIX}:workers`,
  worker: (id: string) => `${PREFIX}:worker:${id}`,
  offers: `${PREFIX}:offers`,
  offer: (id: string) => `${PREFIX}:offer:${id}`,
  input: (hash: string) => `${PREFIX}:input:${hash}`,
  /** "1" while a coordinator waits for the job, "0" once it has cancelled it, and gone soon after it dies. */
  wanted: (job: string) => `${PREFIX}:wanted:${job}`,
  reply: (job: string) => `${PREFIX}:reply:${job}`,
  /** A channel that carries the id of each job whose reply is ready. */
  replied: `${PREFIX}:replied`,
}

/** A refusal on its way from a worker. `step` is a workspace's. */
export const Complaint = Schema.Struct({
  _tag: Schema.String,
  message: Schema.String,
  remedy: Schema.String,
  step: Schema.optional(Schema.String),
})
export type Complaint = typeof Complaint.Type

/** A worker's heartbeat: what it would run on under each set of conditions that is on offer. */
export const Presence = Schema.Struct({
  name: Schema.String,
  slots: Schema.Number,
  answers: Schema.Record({ key: Schema.String, value: Schema.Union(Venue, Complaint) }),
})
export type Presence = typeof Presence.Type

export const Offer = Conditions

export const offerId = (conditions: Conditions): string => fingerprintOf(Schema.encodeSync(Offer)(conditions))

/** Only the workers that can give this very venue listen to its queue. */
export const queueName = (offer: string, venue: Venue): string => `${offer}-${venueId(venue)}`

const Hash = Schema.String.pipe(Schema.pattern(/^([0-9a-f]{40}|[0-9a-f]{64})$/))

/** A job, with its inputs by content hash. Without a state it is a rollout. */
export const Order = Schema.Struct({
  commit: Hash,
  task: Hash,
  harness: Hash,
  repository: Schema.String,
  state: Schema.optional(CheckJob.fields.state),
})
export type Order = typeof Order.Type

/** The coordinator writes files by these names, so none may lead out of their folder. */
const NamedEvidence = Evidence.pipe(
  Schema.filter((files) => Object.keys(files).every((name) => /^\w[\w.-]*$/.test(name))),
)

export const Reply = Schema.Union(
  Schema.TaggedStruct("Rollout", {
    result: RolloutResult,
    evidence: NamedEvidence,
    recourse: Schema.optional(Recourse),
  }),
  Schema.TaggedStruct("Check", { result: CheckResult }),
  Schema.TaggedStruct("Refused", { worker: Schema.String, complaint: Complaint }),
)
export type Reply = typeof Reply.Type
