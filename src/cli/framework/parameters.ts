import * as Args from "@effect/cli/Args"
import type * as HelpDoc from "@effect/cli/HelpDoc"
import type * as Span from "@effect/cli/HelpDoc/Span"
import * as Options from "@effect/cli/Options"
import type * as Usage from "@effect/cli/Usage"
import * as Option from "effect/Option"
import type { CortexCommand } from "./command.js"

/** A flag or positional argument, read back from its `@effect/cli` description. */
export interface Parameter {
  /** "--tasks" or "<candidate>". */
  readonly name: string
  readonly positional: boolean
  /** What stands for a flag's value in help; absent for a switch. */
  readonly value: string | undefined
  readonly optional: boolean
  readonly repeated: boolean
  readonly description: string
}

const spanText = (span: Span.Span): string => {
  if (span._tag === "Sequence") return spanText(span.left) + spanText(span.right)
  return typeof span.value === "string" ? span.value : spanText(span.value)
}

export const paragraphs = (doc: HelpDoc.HelpDoc): ReadonlyArray<string> => {
  switch (doc._tag) {
    case "Paragraph":
    case "Header":
      return [spanText(doc.value)]
    case "Sequence":
      return [...paragraphs(doc.left), ...paragraphs(doc.right)]
    case "DescriptionList":
      return doc.definitions.flatMap(([, body]) => paragraphs(body))
    case "Enumeration":
      return doc.elements.flatMap(paragraphs)
    case "Empty":
      return []
  }
}

const shapeOf = (usage: Usage.Usage): Omit<Parameter, "description"> => {
  if (usage._tag === "Optional") return { ...shapeOf(usage.usage), optional: true }
  if (usage._tag === "Repeated") return { ...shapeOf(usage.usage), optional: true, repeated: true }
  if (usage._tag !== "Named") throw new Error("Declare each flag and argument as a parameter of its own.")
  const name = usage.names.toSorted((left, right) => right.length - left.length)[0] ?? ""
  const positional = name.startsWith("<")
  const value = Option.getOrUndefined(usage.acceptedValues)
  return { name, positional, value, optional: !positional && value === undefined, repeated: false }
}

export const parametersOf = (command: CortexCommand): ReadonlyArray<Parameter> =>
  Object.values(command.parameters).map((parameter) => {
    const [usage, help] = Args.isArgs(parameter)
      ? [Args.getUsage(parameter), Args.getHelp(parameter)]
      : [Options.getUsage(parameter), Options.getHelp(parameter)]
    // The library puts a sentence on the type first, and boilerplate last.
    return { ...shapeOf(usage), description: paragraphs(help)[1] ?? "" }
  })
