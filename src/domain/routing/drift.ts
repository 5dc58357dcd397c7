// Where the repository has moved on and an item has not.
import { posix } from "node:path"
import type { FileIndex } from "./FileIndex.js"
import { about, type Finding } from "./Finding.js"
import type { Item, Source } from "./Item.js"
import { globTrap } from "./itemFindings.js"
import { type Move, repairGlob } from "./moves.js"

const includes = (item: Item) => item.paths.filter((glob) => !glob.startsWith("!"))

export const deadGlobs = (item: Item, files: FileIndex): ReadonlyArray<string> =>
  includes(item).filter((glob) => !files.matches(glob))

/** Whether the item has paths and no file matches any. */
export const isDead = (item: Item, files: FileIndex): boolean =>
  item.paths.length > 0 && deadGlobs(item, files).length === includes(item).length

const when = (commit: string | null) => (commit === null ? "in the index" : `in ${commit}`)

export const deadFindings = (
  { document, item }: Source,
  files: FileIndex,
  moves: ReadonlyArray<Move>,
): ReadonlyArray<Finding> =>
  deadGlobs(item, files)
    .filter((glob) => globTrap(glob) === undefined)
    .map((glob) => {
      const repair = repairGlob(glob, moves, files)
      const hint = repair ? ` — repair: '${glob}' -> '${repair.glob}' (renamed ${when(repair.commit)})` : ""
      const brackets = /(?<!\\)\[[^\]]{2,}\]/.test(glob) ? " Brackets in a folder's name need a backslash each." : ""
      return about(item, {
        code: "dead-glob",
        line: document.lines.get("paths") ?? 1,
        message: `DEAD glob '${glob}' matches no tracked file${hint}`,
        fix: repair ? `Replace it with '${repair.glob}'.` : `Point it at files that exist, or remove it.${brackets}`,
      })
    })

export interface Citation {
  readonly path: string
  readonly line: number
}

/** Relative paths in code spans and links. Fenced blocks hold examples, so they are passed over. */
const citationsOf = ({ document: { body, bodyLine } }: Source): ReadonlyArray<Citation> => {
  const citations = new Map<string, Citation>()
  let fence: string | undefined
  for (const [index, text] of body.split("\n").entries()) {
    const mark = /^\s*(`{3,}|~{3,})/.exec(text)?.[1]
    if (mark !== undefined && (fence === undefined || text.trim().startsWith(fence))) {
      if (fence === undefined) fence = mark
      else if (text.trim() === mark) fence = undefined
    }
    if (fence !== undefined || !text.includes("/")) continue
    for (const [, cited = ""] of text.matchAll(/(?:`|\]\()([\p{L}\p{N}_./-]+)(?::\d+|#[\w-]*)?[`)]/gu)) {
      const path = cited.replace(/^\.\//, "").replace(/\/$/, "")
      if (cited.includes("/") && !/^\/|^\.*$|\.\.|\/\//.test(path) && !citations.has(path))
        citations.set(path, { path, line: bodyLine + index })
    }
  }
  return [...citations.values()]
}

/** A cited path is relative to the repository or to the item's own file. */
export const readingsOf = (item: Item, path: string): ReadonlyArray<string> => [
  path,
  `${posix.dirname(item.file)}/${path}`,
]

export const missingCitations = (source: Source, files: FileIndex): ReadonlyArray<Citation> =>
  citationsOf(source).filter(({ path }) => !readingsOf(source.item, path).some(files.has))

/** Only a path that the repository once had has drifted: any other may be an example, or a file to create. */
export const driftFindings = (
  item: Item,
  missing: ReadonlyArray<Citation>,
  latest: ReadonlyMap<string, Move>,
): ReadonlyArray<Finding> =>
  missing.flatMap(({ line, path }) => {
    const [move] = readingsOf(item, path).flatMap((reading) => latest.get(reading) ?? [])
    if (move === undefined) return []
    const message = `it cites ${path}, which no longer exists (${move.to === null ? "deleted" : "renamed"} ${when(move.commit)})`
    const fix =
      move.to === null ? "Update or remove the reference." : `Follow the rename of ${move.from} to ${move.to}.`
    return [about(item, { code: "stale-path", line, message, fix })]
  })
