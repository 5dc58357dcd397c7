// Files that look like skills or rules, and that no experiment would see.
import { posix } from "node:path"
import type { Layout } from "../agent/layout.js"
import { aboutFile, type Finding } from "./Finding.js"
import { type Item, placeOf } from "./Item.js"

/** `files` are those below the skills and rules folders. */
export const misplacedFindings = (
  files: ReadonlyArray<string>,
  items: ReadonlyArray<Item>,
  layout: Layout,
): ReadonlyArray<Finding> => {
  const skills = new Set(items.filter(({ kind }) => kind === "skill").map(({ name }) => name))
  return files.flatMap((file) => {
    const neverRead = (fix: string) => [
      aboutFile(file, { code: "never-read", message: "the agent never reads this file", fix }),
    ]
    if (placeOf(file, layout) !== undefined || /\/readme\.\w+$/i.test(file)) return []
    if (file.startsWith(`${layout.rules}/`))
      return /\.(md|mdc|markdown|txt)$/i.test(file) ? neverRead("Give a rule the extension .md, in lower case.") : []
    const [first = "", ...rest] = posix.relative(layout.skills, file).split("/")
    if (!file.startsWith(`${layout.skills}/`) || skills.has(first)) return []
    if (rest.length === 0)
      return /\.md$/i.test(first) ? neverRead(`Move it to ${layout.skills}/${first.slice(0, -3)}/SKILL.md.`) : []
    return /\/skill\.md$/i.test(file) ? neverRead(`Move it to ${layout.skills}/${rest.at(-2) ?? first}/SKILL.md.`) : []
  })
}

/** One finding for each skills or rules folder below the root. */
export const nestedFindings = (tracked: ReadonlyArray<string>, layout: Layout): ReadonlyArray<Finding> =>
  [layout.skills, ...(layout.rules === undefined ? [] : [layout.rules])].flatMap((folder) => {
    const inner = `/${folder}/`
    const areas = new Map(
      tracked
        .filter((file) => file.includes(inner) && !/^\.(evolve|claude)\//.test(file))
        .map((file) => [file.slice(0, file.indexOf(inner)), file] as const)
        .filter(([area, file]) => placeOf(file.slice(area.length + 1), layout) !== undefined),
    )
    return [...areas].map(([area, file]) =>
      aboutFile(file, {
        code: "nested-folder",
        message: `the agent loads the nested ${area}${inner}, but no sweep snapshots it`,
        fix: `Move its items to ${folder}/, with paths: ["${area}/**"].`,
      }),
    )
  })
