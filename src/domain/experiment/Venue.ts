import * as Schema from "effect/Schema"
import { AgentIdentity } from "../agent/AgentReport.js"
import { fingerprintOf } from "../files/digest.js"

/** What rollouts run on. An experiment records it, and continues only on the same. */
export const Venue = Schema.Struct({ agent: AgentIdentity, isolation: Schema.Literal("bubblewrap", "portable") })
export type Venue = typeof Venue.Type

export const venueId = (venue: Venue): string => fingerprintOf(Schema.encodeSync(Venue)(venue))
