import { inert } from "../framework/text.js"

/** HTML or XML that is safe as it stands. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Content = Markup | string | number | false | null | undefined | ReadonlyArray<Content>

const sourceOf = (content: Content): string => {
  if (content instanceof Markup) return content.source
  if (content === false || content === null || content === undefined) return ""
  if (typeof content === "object") return content.map(sourceOf).join("")
  return inert(String(content))
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

/** A template in which every value stays text, in an element or a quoted attribute, unless it is Markup. */
export const markup = (parts: TemplateStringsArray, ...values: ReadonlyArray<Content>): Markup =>
  new Markup(parts.map((part, at) => part + sourceOf(values[at])).join(""))
