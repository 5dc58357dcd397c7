import type { CortexCommand } from "./command.js"
import type { Listing } from "./Listing.js"
import { columns } from "./overview.js"
import { type Parameter, parametersOf } from "./parameters.js"

const label = ({ name, positional, value }: Parameter) =>
  positional || value === undefined ? name : `${name} <${value.replaceAll(" ", "")}>`

export const helpText = (listing: Listing, command: CortexCommand): string => {
  const parameters = parametersOf(command)
  const shown = parameters
    .filter(({ positional, optional }) => positional || !optional)
    .map((parameter) =>
      parameter.optional ? `[${label(parameter)}${parameter.repeated ? "..." : ""}]` : label(parameter),
    )
  return [
    listing.summary,
    ["Usage: cortex", listing.name, ...shown, "[options]"].join(" "),
    columns([
      ...parameters.map((parameter) => [label(parameter), parameter.description] as const),
      ["--json", "Print one JSON value"],
    ]),
    `Example: ${command.example}`,
  ].join("\n\n")
}
