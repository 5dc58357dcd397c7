import { about, aboutFile, type Finding } from "./Finding.js"
import { type Item, MAX_DESCRIPTION_CHARS } from "./Item.js"

export interface AlwaysOn {
  readonly file: string
  readonly chars: number
}

export const alwaysOnFindings = (parts: ReadonlyArray<AlwaysOn>, budget: number): ReadonlyArray<Finding> => {
  const total = parts.reduce((sum, { chars }) => sum + chars, 0)
  const [largest] = parts.toSorted((left, right) => right.chars - left.chars)
  if (total <= budget || largest === undefined) return []
  return [
    aboutFile(largest.file, {
      code: "over-budget",
      message: `${total} always-on characters are over always_on_budget_chars (${budget}); this file has the most, ${largest.chars}`,
      fix: "Give something paths, shorten it, or prune it.",
    }),
  ]
}

// Observed on Claude Code 2.1.358. Its own skills come out of the listing's budget first.
const BUNDLED_SKILL_CHARS = 6450
const olderModel = /claude-3|-4(-[0-6])?(?![.-]?\d(?!\d{7}))/

/** The characters that Claude Code's skill listing leaves for a repository's skills. */
export const listingRoom = (model: string, env: Readonly<Record<string, string | undefined>>): number => {
  const byModel = olderModel.test(model) ? (model.endsWith("[1m]") ? 40_000 : 8000) : 30_000
  const bundled = /^(1|true)$/i.test(env.CLAUDE_CODE_DISABLE_BUNDLED_SKILLS ?? "") ? 0 : BUNDLED_SKILL_CHARS
  return (Number(env.SLASH_COMMAND_TOOL_CHAR_BUDGET) || byModel) - bundled
}

/** The skills that are listed by name alone. Every name gets its line; descriptions then fit, in order, or do not. */
export const undescribed = (items: ReadonlyArray<Item>, room: number): ReadonlyArray<Item> => {
  const listed = items
    .filter(({ invocable, tier }) => tier === "always" && invocable)
    .toSorted((left, right) => (left.name < right.name ? -1 : 1))
  let left = listed.reduce((rest, { name }) => rest - `- ${name}\n`.length, room)
  return listed.filter(({ description }) => {
    const cost = ": ".length + Math.min(description.length, MAX_DESCRIPTION_CHARS)
    if (cost > left) return true
    left -= cost
    return false
  })
}

export const descriptionDropped = (item: Item, line: number, room: number): Finding =>
  about(item, {
    code: "description-dropped",
    line,
    message: `the skill listing has room for about ${Math.max(room, 0)} characters, so the model sees only this skill's name`,
    fix: "Shorten descriptions, give some skills paths, or prune some.",
  })
