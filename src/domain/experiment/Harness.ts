import * as Schema from "effect/Schema"
import { Bundle } from "../files/Bundle.js"

/** All that surrounds the model in one arm. */
export const Harness = Schema.Struct({
  /** Files and folders that the harness replaces: whatever the starting tree has there is removed. */
  owns: Schema.Array(Schema.String),
  /** Paths are relative to the repository. */
  files: Bundle,
  /** Empty takes the agent's default. */
  model: Schema.String,
})
export type Harness = typeof Harness.Type
