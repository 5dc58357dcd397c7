import * as Schema from "effect/Schema"
import { setting } from "./fields.js"

export const AgentSettings = Schema.Struct({
  name: setting(Schema.Literal("claude", "codex", "command"), "claude", "The coding agent under test"),
  command: setting(Schema.Array(Schema.String), [], "Program and arguments of the command agent"),
  personal_settings: setting(Schema.Boolean, false, "Whether your own instructions, skills and rules join every arm"),
})
export type AgentSettings = typeof AgentSettings.Type
