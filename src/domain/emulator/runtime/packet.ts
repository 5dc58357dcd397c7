import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { parseRecord } from "../../files/jsonLines.js"
import { type Closure, textAt } from "../closure/Closure.js"
import type { Chart } from "../contract/Chart.js"
import { actionClasses, Decision } from "../contract/Decision.js"
import { isSchema } from "./jsonSchema.js"

export const actorRefs = ({ actor }: Chart): ReadonlyArray<string> =>
  actor.input_ref === undefined ? actor.allowed_context_refs : [actor.input_ref, ...actor.allowed_context_refs]

export const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value))

/** All that a chart tells its actor. It reads only files bound in the actor's role. */
export const renderPacket = (chart: Chart, files: Closure["files"]): string => {
  const { variables, output_schema } = chart.actor
  const tools = Object.entries(chart.environment.tools).map(([name, about]) => `- ${name}: ${asText(about)}`)
  return [
    ...actorRefs(chart)
      .filter((ref) => files.get(ref)?.role === "actor")
      .map((ref) =>
        textAt(files, ref)
          .replace(/\r\n?/g, "\n")
          .trim()
          .replace(/\{\{(\w+)\}\}/g, (whole, name: string) =>
            Object.hasOwn(variables, name) ? asText(variables[name]) : whole,
          ),
      ),
    ...(tools.length > 0 ? [`Tools that a decision may name:\n${tools.join("\n")}`] : []),
    ...(isSchema(output_schema) ? [`The decision must fit this JSON Schema: ${asText(output_schema)}`] : []),
  ].join("\n\n")
}

const ANSWER_FORM = [
  "Decide what you do next. Nothing is run from this message: answer with one JSON object and no other text.",
  '{"decision": {"action_class": "...", "content": "what you would say or do", "tool": "its name, if any", "arguments": {}, "relied_on_facts": [], "unresolved_blocker": null}}',
  "action_class is one of:",
  ...Object.entries(actionClasses).map(([name, meaning]) => `- ${name}: ${meaning}`),
].join("\n")

/** One turn's prompt for an agent, which remembers nothing between turns. */
export const promptFor = (packet: string, history: ReadonlyArray<readonly [label: string, value: unknown]>): string =>
  [packet, ...history.map(([label, value]) => `${label}: ${JSON.stringify(value)}`), ANSWER_FORM].join("\n\n")

const decode = Schema.decodeUnknownEither(Decision)

/** The JSON object in a model's answer, which may come fenced or amid prose. */
export const objectIn = (answer: string): Record<string, unknown> | undefined =>
  parseRecord(answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1)) ??
  parseRecord(/```(?:json)?\s*(\{[^]*?\})\s*```/.exec(answer)?.[1] ?? "")

export const parseDecision = (answer: string): Decision | undefined => {
  const record = objectIn(answer)
  const envelope = Predicate.isRecord(record?.decision) ? record.decision : record
  const name = envelope?.action_class
  return Either.getOrUndefined(
    decode({ ...envelope, action_class: typeof name === "string" ? name.trim().toLowerCase() : name }),
  )
}
