import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { stringify } from "yaml"
import { layoutOf } from "../agent/layout.js"
import type { AgentSettings } from "../settings/agent.js"
import { Settings } from "../settings/Settings.js"

const HEADER = `# Cortex settings. A key that is left out takes the default shown here.
# \`cortex config\` checks this file and prints the effective settings.
# If you change one thing, pin baseline.model.
`

const indent = (line: string) => `  ${line}`

/** A setting has a description; a section has none. */
const linesOf = (field: AST.PropertySignature, values: unknown): ReadonlyArray<string> => {
  const key = String(field.name)
  const value = Predicate.isRecord(values) ? values[key] : undefined
  if (value === undefined) return []
  const description = Option.getOrUndefined(AST.getDescriptionAnnotation(field))
  return description === undefined && AST.isTypeLiteral(field.type)
    ? [`${key}:`, ...field.type.propertySignatures.flatMap((inner) => linesOf(inner, value)).map(indent)]
    : [
        `# ${description ?? key}`,
        ...stringify({ [key]: value }, { lineWidth: 0 })
          .trimEnd()
          .split("\n"),
      ]
}

/** A config.yaml that spells out every default under its description. The judge's settings belong in `.env`. */
export const configTemplate = (name: AgentSettings["name"]): string => {
  const defaults = Schema.decodeUnknownSync(Settings)({})
  const agent = { ...defaults.agent, name }
  const environment = { ...defaults.environment, harness_files: [layoutOf(agent).instructions] }
  const sections = AST.getPropertySignatures(AST.typeAST(Settings.ast))
    .map((section) => linesOf(section, { ...defaults, agent, environment, jev: undefined }))
    .filter((lines) => lines.length > 0)
  return [HEADER, ...sections.map((lines) => `${lines.join("\n")}\n`)].join("\n")
}
