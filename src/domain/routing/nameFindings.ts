import { about, type Finding } from "./Finding.js"
import type { Item } from "./Item.js"

/**
 * Names that are both a skill and a rule. With the unsafe links that `liveHarness` refuses,
 * these are the only faults of a live harness that stop an experiment.
 */
export const clashFindings = (items: ReadonlyArray<Item>): ReadonlyArray<Finding> => {
  const skills = new Set(items.filter(({ kind }) => kind === "skill").map(({ name }) => name))
  return items
    .filter(({ kind, name }) => kind === "rule" && skills.has(name))
    .map((rule) =>
      about(rule, {
        severity: "error",
        code: "name-clash",
        message: "the name is both a skill and a rule, so its firing cannot be attributed",
        fix: `Rename the skill or the rule "${rule.name}".`,
      }),
    )
}

/** Names that are in use outside the harness, each with the file that uses it. */
export interface Neighbours {
  readonly commands: ReadonlyMap<string, string>
  readonly personal: ReadonlyMap<string, string>
}

export const neighbourFindings = (item: Item, { commands, personal }: Neighbours): ReadonlyArray<Finding> => {
  const command = item.kind === "skill" ? commands.get(item.name) : undefined
  const own = personal.get(item.name)
  const fix = "Rename one of the two."
  return [
    command && about(item, { code: "command-clash", message: `it collides with the command ${command}`, fix }),
    own &&
      about(item, {
        code: "personal-clash",
        message: `${own} has the same name, and its use would count as this one's`,
        fix,
      }),
  ].filter((finding) => typeof finding === "object")
}
