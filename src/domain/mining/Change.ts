import { changedLines, type FilePatch } from "../tasks/patch.js"
import { isSource } from "./fileRoles.js"

/** A commit, split into what the agent must do and what checks it. */
export interface Change {
  readonly fix: ReadonlyArray<FilePatch>
  readonly tests: ReadonlyArray<FilePatch>
}

const comment = /^\s*(\/\/|\/\*|\*( |\/|$)|#( |$))/

/** The lines of code that the files gain or lose. */
export const codeLines = (files: ReadonlyArray<FilePatch>, sign: "+" | "-"): ReadonlyArray<string> =>
  files.flatMap((file) => changedLines(file, sign)).filter((line) => line.length < 2000 && !comment.test(line))

export const sourceOf = (change: Change): ReadonlyArray<FilePatch> => change.fix.filter((file) => isSource(file.path))
