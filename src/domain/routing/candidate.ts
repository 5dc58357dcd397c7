import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Layout, layoutOf } from "../agent/layout.js"
import { type Bundle, findText, under } from "../files/Bundle.js"
import { AgentSettings } from "../settings/agent.js"
import { type Item, readSource, type Source } from "./Item.js"

export class MalformedCandidate extends Schema.TaggedError<MalformedCandidate>()("MalformedCandidate", {
  candidate: Schema.String,
  problem: Schema.String,
  /** What to do, where adding a file would not help. */
  fix: Schema.optional(Schema.String),
}) {
  override get message() {
    return `The candidate "${this.candidate}" ${this.problem}.`
  }
  get remedy() {
    return (
      this.fix ??
      `Give .evolve/candidate/${this.candidate}/ a SKILL.md (with any files that it needs) or a lone RULE.md.`
    )
  }
}

const defaultLayout = layoutOf(AgentSettings.make())

export const candidateSource = (
  name: string,
  bundle: Bundle,
  layout: Layout,
): Either.Either<Source, MalformedCandidate> => {
  const refuse = (problem: string, fix?: string) =>
    Either.left(new MalformedCandidate({ candidate: name, problem, fix }))
  const [skill, rule] = [findText(bundle, "SKILL.md"), findText(bundle, "RULE.md")]
  const text = skill ?? rule
  if (/^\.*$|[/\\]/.test(name))
    return refuse("is not a folder's name", "Put it in a folder of .evolve/candidate, and give that folder's name.")
  if (bundle.length === 0) return refuse("does not exist, or is empty")
  if (name.endsWith(".md") && text === undefined)
    return refuse(
      "is not a folder with a SKILL.md or a RULE.md",
      `Move the text to .evolve/candidate/${name.slice(0, -3)}/RULE.md, or SKILL.md for a skill.`,
    )
  if (text === undefined) return refuse("has neither a SKILL.md nor a RULE.md (the letter case counts)")
  if (skill !== undefined && rule !== undefined) return refuse("has both a SKILL.md and a RULE.md")
  if (rule !== undefined && layout.rules === undefined)
    return refuse(
      "is a rule, and this agent has no rules",
      `Make it a SKILL.md with a description, or add its text to ${layout.instructions} and run \`cortex compare --file ${layout.instructions}\`.`,
    )
  const [kind, file] = skill === undefined ? (["rule", "RULE.md"] as const) : (["skill", "SKILL.md"] as const)
  const location = `.evolve/candidate/${name}`
  return Either.right(readSource({ name, kind, location, file: `${location}/${file}` }, text, layout))
}

/** The item in a candidate's folder. `bundle` holds that folder's files, relative to it. */
export const candidateItem = (
  name: string,
  bundle: Bundle,
  layout: Layout = defaultLayout,
): Either.Either<Item, MalformedCandidate> => Either.map(candidateSource(name, bundle, layout), ({ item }) => item)

/** Where a candidate lives once promoted: a skill's folder or a rule's file. */
export const liveLocation = ({ kind, name }: Pick<Item, "kind" | "name">, layout: Layout): string =>
  kind === "skill" ? `${layout.skills}/${name}` : `${layout.rules ?? defaultLayout.rules}/${name}.md`

/** A candidate's files at their live paths. */
export const placeCandidate = (item: Item, bundle: Bundle, layout: Layout): Bundle =>
  item.kind === "skill"
    ? under(liveLocation(item, layout), bundle)
    : bundle.filter(({ path }) => path === "RULE.md").map((file) => ({ ...file, path: liveLocation(item, layout) }))
