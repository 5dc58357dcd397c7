import { about, type Finding, type Remark } from "./Finding.js"
import type { HeaderFault } from "./frontmatter.js"
import { patternsOf, writtenGlobs } from "./glob.js"
import { fieldText, type Item, MAX_DESCRIPTION_CHARS, type Source } from "./Item.js"

const quoteGlobs = 'Quote each glob and each value that holds ": ", as in paths: ["**/*.ts"].'

const headerRemark = (item: Item, fault: HeaderFault): Remark => {
  const lost = item.kind === "rule" ? "the rule is always on" : "the skill is always on and has lost its description"
  const { line } = fault
  switch (fault._tag) {
    case "Displaced":
      return {
        code: "header-displaced",
        line,
        message: `its frontmatter does not start on line 1, so it is read as text and ${lost}`,
        fix: "Remove everything above the opening ---.",
      }
    case "Garbled":
      return {
        code: "header-unreadable",
        line,
        message: `Claude Code cannot read its encoding or its line ends, so ${lost}`,
        fix: "Save it as UTF-8, with LF or CRLF line ends.",
      }
    case "Unclosed":
      return {
        code: "header-unclosed",
        line,
        message: `its frontmatter is never closed, so ${lost}`,
        fix: "End the frontmatter with a line of ---.",
      }
    case "CutShort":
      return {
        code: "header-cut-short",
        line,
        message: "a --- inside this line ends the frontmatter, so what follows it is read as text",
        fix: "Remove the --- from the line.",
      }
    case "Unreadable":
      return {
        code: "header-unreadable",
        line,
        message: `its frontmatter is not YAML (${fault.reason}), so every field is ignored and ${lost}`,
        fix: `${quoteGlobs} Retype any no-break space.`,
      }
    case "Repaired":
      return {
        code: "header-not-yaml",
        line,
        message: "this line is not valid YAML; Claude Code repairs it, but stricter loaders skip the file",
        fix: `${quoteGlobs} Indent with spaces.`,
      }
    case "Tagged":
      return {
        code: "exclusion-ignored",
        line,
        message: "an unquoted ! starts a YAML tag, so this exclusion is lost",
        fix: "Quote the glob.",
      }
    case "Repeated":
      return {
        code: "duplicate-key",
        line,
        message: `duplicate key "${fault.key}": Claude Code takes the last, and stricter loaders skip the file`,
        fix: `Keep one "${fault.key}".`,
      }
  }
}

/** Why no file can ever match this glob, whatever the repository holds. */
export const globTrap = (glob: string): Pick<Remark, "message" | "fix"> | undefined => {
  const never = (reason: string, fix: string) => ({ message: `glob '${glob}' never matches: ${reason}`, fix })
  if (/^!?\.\.?\//.test(glob))
    return never(
      "it starts with a dot folder",
      `Write it from the repository's root: '${glob.replace(/(\.\.?\/)+/, "/")}'.`,
    )
  if (/^\[[^\]]*(\/|$)/.test(glob)) return never("an unquoted list was read as one string", quoteGlobs)
  if (/^["']|["']\]?$/.test(glob)) return never("its quotation marks were read as part of it", quoteGlobs)
  if (glob.startsWith("#")) return never("a leading # makes it a comment", `Escape it: '\\${glob}'.`)
  if (/\\[\w]|\\\*\*/.test(glob))
    return never("a backslash is an escape", `Use slashes: '${glob.replaceAll("\\", "/")}'.`)
  return undefined
}

const scopeRemarks = ({ item, document: { fields, lines } }: Source): ReadonlyArray<Remark> => {
  const line = lines.get("paths") ?? 1
  if (item.paths.length === 0) {
    const stray = Object.keys(fields).find((key) => key !== "paths" && /^(paths?|globs?|apply_?to)$/i.test(key))
    if (stray !== undefined && writtenGlobs(fields[stray]).length > 0)
      return [
        {
          code: "always-on-by-accident",
          line: lines.get(stray) ?? 1,
          message: `"${stray}" is not a key that Claude Code reads, so the ${item.kind} is always on`,
          fix: `Rename "${stray}" to "paths".`,
        },
      ]
    if (!("paths" in fields)) return []
    const message = `its paths confine nothing, so the ${item.kind} is always on`
    return [{ code: "always-on-by-accident", line, message, fix: "List narrower globs, or remove the key." }]
  }

  const remarks: Array<Remark> = item.paths.flatMap((glob) => {
    const trap = globTrap(glob)
    return trap === undefined ? [] : [{ code: "glob-never-matches", line, ...trap }]
  })
  if (item.paths.every((glob) => glob.startsWith("!"))) {
    const fix = "Put a glob that includes files before the exclusions."
    remarks.push({ code: "glob-never-matches", line, message: "its paths only exclude, so it never loads", fix })
  }
  for (const [index, glob] of item.paths.entries()) {
    const covering = item.paths
      .slice(0, glob.startsWith("!") ? index : 0)
      .find((wide) => wide.endsWith("/**") && patternsOf([wide]).some((folder) => glob.startsWith(`!${folder}/`)))
    if (covering !== undefined)
      remarks.push({
        code: "exclusion-ignored",
        line,
        message: `'${glob}' excludes nothing, because '${covering}' matches the whole folder`,
        fix: `Match files instead of the folder, as in '${covering}/*.ts'.`,
      })
  }
  return remarks
}

export const portableName = /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/

const skillRemarks = ({ item, document: { faults, fields, lines } }: Source): ReadonlyArray<Remark> => {
  if (faults.some(({ _tag }) => ["Displaced", "Garbled", "Unclosed", "Unreadable"].includes(_tag))) return []
  const line = lines.get("description") ?? 1
  const description = fieldText(fields.description)
  const specification = (key: string, rule: string, fix: string): Remark => ({
    severity: "note",
    code: "specification",
    line: lines.get(key) ?? 1,
    message: `the Agent Skills specification wants ${rule}`,
    fix,
  })
  const remarks: ReadonlyArray<Remark | false> = [
    description === "" && {
      code: "no-description",
      line,
      message: "it has no description, so the model sees only its first line",
      fix: "Add a description that names the task that the skill is for.",
    },
    item.description.length > MAX_DESCRIPTION_CHARS
      ? {
          code: "description-too-long",
          line,
          message: `its description has ${item.description.length} characters, and Claude Code cuts it at ${MAX_DESCRIPTION_CHARS}`,
          fix: "Shorten it, and move the detail to the body.",
        }
      : description.length > 1024 &&
        specification("description", "a description of at most 1,024 characters", "Shorten the description."),
    portableName.test(item.name)
      ? fieldText(fields.name) !== item.name &&
        specification("name", "a name that equals the folder's", `Set name: ${item.name}`)
      : specification("name", "a name of up to 64 lowercase letters, digits and single hyphens", "Rename the skill."),
    fieldText(fields.compatibility).length > 500 &&
      specification("compatibility", "a compatibility of at most 500 characters", "Shorten it."),
  ]
  return remarks.filter((remark) => remark !== false)
}

/** What is wrong with an item's own text. */
export const itemFindings = (source: Source): ReadonlyArray<Finding> =>
  [
    ...source.document.faults.map((fault) => headerRemark(source.item, fault)),
    ...scopeRemarks(source),
    ...(source.item.kind === "skill" ? skillRemarks(source) : []),
  ].map((remark) => about(source.item, remark))
