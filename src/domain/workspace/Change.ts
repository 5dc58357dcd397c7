import { createTwoFilesPatch, OMIT_HEADERS } from "diff"

/** What git can store at a path. A link's content is its target. */
export interface Entry {
  readonly kind: "file" | "executable" | "link"
  readonly content: Uint8Array
}

/** Null means that nothing is there. */
export interface Change {
  readonly path: string
  readonly before: Entry | null
  readonly after: Entry | null
}

export const entryText = (entry: Entry | null): string => new TextDecoder().decode(entry?.content)

const modes = { file: "100644", executable: "100755", link: "120000" }

const MAX_DIFFED_BYTES = 2 ** 19
const MAX_EDITS = 2000

const modeLines = ({ before, after }: Change): string => {
  if (before === null) return after === null ? "" : `new file mode ${modes[after.kind]}\n`
  if (after === null) return `deleted file mode ${modes[before.kind]}\n`
  return before.kind === after.kind ? "" : `old mode ${modes[before.kind]}\nnew mode ${modes[after.kind]}\n`
}

const diffOf = (change: Change): string => {
  const { path, before, after } = change
  const header = `diff --git a/${path} b/${path}\n${modeLines(change)}`
  const [from, to] = [before === null ? "/dev/null" : `a/${path}`, after === null ? "/dev/null" : `b/${path}`]
  const contents = [before, after].flatMap((entry) => (entry === null ? [] : [entry.content]))
  if (contents.some((content) => content.includes(0))) return `${header}Binary files ${from} and ${to} differ\n`
  const options = {
    context: 3,
    maxEditLength: before && after ? MAX_EDITS : 10 * MAX_EDITS,
    headerOptions: OMIT_HEADERS,
  }
  const hunks = contents.some((content) => content.length > MAX_DIFFED_BYTES)
    ? undefined
    : createTwoFilesPatch(from, to, entryText(before), entryText(after), undefined, undefined, options)
  if (hunks === undefined) return `${header}Files ${from} and ${to} differ too much to show\n`
  return hunks.trim() === "" ? header : `${header}--- ${from}\n+++ ${to}\n${hunks}`
}

/** The changes in git's format. Once it is `limit` characters long, the remaining files are only counted. */
export const unifiedDiff = (changes: ReadonlyArray<Change>, limit: number): string => {
  let text = ""
  for (const [index, change] of changes.entries()) {
    if (text.length >= limit) return `${text}[${changes.length - index} more files changed]\n`
    text += diffOf(change)
  }
  return text
}
