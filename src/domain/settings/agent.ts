import * as Schema from "effect/Schema"
import { setting } from "./fields.js"

const Word = Schema.transform(Schema.Union(Schema.String, Schema.Number), Schema.String, {
  decode: String,
  encode: (word) => word,
})

const oneOf = <const Names extends ReadonlyArray<string>>(...names: Names) =>
  Schema.Literal(...names).annotations({
    message: () => ({ message: `expected one of ${names.join(", ")}`, override: true }),
  })

const VariableName = Schema.String.pipe(
  Schema.pattern(/^[A-Za-z_]\w*$/, { message: () => "expected a variable's name, without its value" }),
)

export const AgentSettings = Schema.Struct({
  name: setting(oneOf("claude", "codex", "command"), "claude", "The coding agent under test"),
  command: setting(
    Schema.Array(Word).annotations({ message: () => 'expected a list, such as ["my-agent", "--yes"]' }),
    [],
    "Program and arguments of the command agent",
  ),
  reports: setting(Schema.Array(oneOf("loading", "cost")), [], "What the command agent's last line always reports"),
  env: setting(Schema.Array(VariableName), [], "Further variables of yours that the agent receives, and checks do not"),
  expose: setting(Schema.Array(Schema.String), [], "Further files and folders that the agent needs to read"),
  personal_settings: setting(Schema.Boolean, false, "Whether your own instructions, skills and rules join every arm"),
})
export type AgentSettings = typeof AgentSettings.Type

/** A command that would be passed over, so that another agent ran and was paid for in its place. */
export const agentProblems = ({ command, name }: AgentSettings): ReadonlyArray<string> =>
  command.length > 0 && name !== "command"
    ? [`agent.command is set, but agent.name is ${name}; set agent.name to command, or remove agent.command`]
    : []
