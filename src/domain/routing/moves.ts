import * as RegExps from "effect/RegExp"
import { foldersAbove } from "../files/Bundle.js"
import type { FileIndex } from "./FileIndex.js"
import { escapeGlob, globMatcher } from "./glob.js"

/** A file that was renamed, or deleted when `to` is null. */
export interface Move {
  /** Null while the move is only staged. */
  readonly commit: string | null
  readonly from: string
  readonly to: string | null
}

/** Reads git's `--name-status -z` output, in which a commit's id precedes its changes. */
export const parseMoves = (output: string): ReadonlyArray<Move> => {
  const fields = output.split("\0").values()
  const next = () => fields.next().value ?? ""
  const moves: Array<Move> = []
  let commit: string | null = null
  for (const field of fields) {
    if (field === "D") moves.push({ commit, from: next(), to: null })
    else if (/^R\d+$/.test(field)) moves.push({ commit, from: next(), to: next() })
    else commit = field.trim().slice(0, 10)
  }
  return moves
}

export interface Repair {
  readonly glob: string
  readonly commit: string | null
}

/** The glob with its leading folders replaced by the place to which most of its files last moved. */
const followOnce = (glob: string, moves: ReadonlyArray<Move>): Repair | undefined => {
  const [, stem, tail] = /^(?:\/|\*\*\/)?([^*?[{\\]+)($|\/.*)/.exec(glob.replace(/\/$/, "/**")) ?? []
  if (stem === undefined) return undefined
  const folders = new RegExp(`(?<![^/])${RegExps.escape(stem)}(?![^/])`, "i")
  const matches = globMatcher([glob])
  const votes = new Map<string, { readonly commit: string | null; files: number }>()
  for (const { commit, from, to } of moves) {
    const start = from.search(folders)
    if (to === null || start === -1) continue
    const rest = from.slice(start + stem.length)
    if (!to.endsWith(rest) || to === rest || !matches(from)) continue
    const repaired = escapeGlob(to.slice(0, to.length - rest.length)) + tail
    const vote = votes.get(repaired) ?? { commit, files: 0 }
    vote.files += 1
    votes.set(repaired, vote)
  }
  const [best] = [...votes].toSorted(([, left], [, right]) => right.files - left.files)
  return best && { glob: best[0], commit: best[1].commit }
}

const MAX_HOPS = 10

/** Follows renames, newest first, until the glob matches a file again. */
export const repairGlob = (glob: string, moves: ReadonlyArray<Move>, files: FileIndex): Repair | undefined => {
  let repair = followOnce(glob, moves)
  for (let hop = 1; repair !== undefined && hop < MAX_HOPS; hop += 1) {
    if (files.matches(repair.glob)) return repair
    repair = followOnce(repair.glob, moves)
  }
  return undefined
}

/** The latest move of each file, and of any file in each folder. */
export const latestMoves = (moves: ReadonlyArray<Move>): ReadonlyMap<string, Move> =>
  new Map(moves.toReversed().flatMap((move) => foldersAbove(`${move.from}/`).map((path) => [path, move] as const)))
