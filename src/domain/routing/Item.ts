import type { Layout } from "../agent/layout.js"
import { type Bundle, byBytes, hashBundle, isWithin, textOf } from "../files/Bundle.js"
import { type Document, readDocument } from "./frontmatter.js"
import { confines, globMatcher, writtenGlobs } from "./glob.js"
import { parseSwitch } from "../files/parseSwitch.js"

export type Kind = "skill" | "rule"

/** When an item enters context, in the order of the routing table. */
export const tiers = ["always", "gated", "rule", "rule-always"] as const
export type Tier = (typeof tiers)[number]

/** A skill or rule as the agent understands it, which is not always what its author meant. */
export interface Item {
  /** A skill's folder; a rule's path below the rules folder, without `.md`. */
  readonly name: string
  readonly kind: Kind
  readonly tier: Tier
  /** Its globs as written. Empty when it is always on. */
  readonly paths: ReadonlyArray<string>
  /** What the skill listing shows, before any cut. A rule's first line. */
  readonly description: string
  /** Characters that it keeps in context on every turn. */
  readonly alwaysChars: number
  /** False for a skill with `disable-model-invocation`, which only a person can start. */
  readonly invocable: boolean
  /** All that is the item's own, relative to the repository: a skill's folder or a rule's file. */
  readonly location: string
  /** The file that holds its frontmatter, relative to the repository. */
  readonly file: string
}

export interface Source {
  readonly item: Item
  readonly document: Document
}

/** Claude Code cuts a listed description here. */
export const MAX_DESCRIPTION_CHARS = 1536

export const fieldText = (value: unknown): string =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value).trim() : ""

const firstLine = (body: string): string =>
  (/\S[^\n]*/.exec(body)?.[0] ?? "")
    .replace(/^#+\s+/, "")
    .trim()
    .slice(0, 100)

export const readSource = (
  place: Pick<Item, "name" | "kind" | "location" | "file">,
  text: string,
  layout: Layout,
): Source => {
  const document = readDocument(text)
  const { fields, body } = document
  // An agent without path-scoped rules does not gate skills either.
  const globs = layout.rules === undefined ? [] : writtenGlobs(fields.paths)
  const paths = confines(globs) ? globs : []
  const always = paths.length === 0
  if (place.kind === "rule") {
    const tier = always ? "rule-always" : "rule"
    const alwaysChars = always ? body.trim().length : 0
    return { document, item: { ...place, tier, paths, description: firstLine(body), alwaysChars, invocable: true } }
  }
  const description = [fieldText(fields.description) || firstLine(body), fieldText(fields.when_to_use)]
    .filter(Boolean)
    .join(" - ")
  const invocable = !parseSwitch(fieldText(fields["disable-model-invocation"]))
  const alwaysChars = always && invocable ? Math.min(description.length, MAX_DESCRIPTION_CHARS) : 0
  return { document, item: { ...place, tier: always ? "always" : "gated", paths, description, alwaysChars, invocable } }
}

const below = (folder: string | undefined, path: string) =>
  folder !== undefined && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : ""

/** The item that the file at this repository-relative path defines, if it defines one. */
export const placeOf = (
  file: string,
  layout: Layout,
): Pick<Item, "name" | "kind" | "location" | "file"> | undefined => {
  const skill = /^([^/]+)\/SKILL\.md$/.exec(below(layout.skills, file))?.[1]
  if (skill !== undefined) return { name: skill, kind: "skill", location: `${layout.skills}/${skill}`, file }
  const rule = /^(.+)\.md$/.exec(below(layout.rules, file))?.[1]
  return rule === undefined ? undefined : { name: rule, kind: "rule", location: file, file }
}

export const sourcesOf = (files: Bundle, layout: Layout): ReadonlyArray<Source> =>
  files
    .flatMap((file) => {
      const place = placeOf(file.path, layout)
      return place === undefined ? [] : [readSource(place, textOf(file), layout)]
    })
    .toSorted(
      ({ item: left }, { item: right }) =>
        tiers.indexOf(left.tier) - tiers.indexOf(right.tier) || byBytes(left.name, right.name),
    )

/** The skills and rules of a harness, by tier and then by name. */
export const itemsOf = (files: Bundle, layout: Layout): ReadonlyArray<Item> =>
  sourcesOf(files, layout).map(({ item }) => item)

/** A harness's files without those of these items. */
export const withoutItems = (files: Bundle, items: ReadonlyArray<Item>): Bundle =>
  files.filter(({ path }) => !items.some(({ location }) => isWithin(path, location)))

const matchers = new WeakMap<Item, (path: string) => boolean>()

/** Whether touching this repository-relative path finds the item in context. True anywhere for an always-on one. */
export const loadsOn = (item: Item, path: string): boolean => {
  if (item.paths.length === 0) return true
  const matches = matchers.get(item) ?? globMatcher(item.paths)
  matchers.set(item, matches)
  return matches(path)
}

/** Version 2 of the harness hash, which baseline.json and `status` show. */
export const harnessHash = (files: Bundle): string => (files.length === 0 ? "empty" : hashBundle(files))
