import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Provenance } from "../../domain/trajectory/Provenance.js"
import type { Scenario } from "./openScenario.js"

/** What every arm of a run shares. */
export interface Run {
  readonly scenario: Scenario
  readonly folder: string
  readonly provenance: Provenance
  /** The operator's frozen `config.yaml`. */
  readonly config: Uint8Array
  /** What no launcher or oracle may read, beyond its own folders. */
  readonly hidden: ReadonlyArray<string>
  /** Values in the operator's environment that must not reach a record. */
  readonly secrets: ReadonlyArray<string>
}

/** Ends one arm early. The run goes on. */
export class ArmStopped extends Schema.TaggedError<ArmStopped>()("ArmStopped", { reason: Schema.String }) {
  override get message() {
    return this.reason
  }
}

export const millisUntil = (deadline: number) => Effect.map(Clock.currentTimeMillis, (now) => deadline - now)
