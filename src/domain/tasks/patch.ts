import { parsePatch } from "diff"
import * as Either from "effect/Either"
import { fingerprintOf } from "../files/digest.js"
import type { Task } from "./Task.js"

/** What a patch does to one file. */
export interface FilePatch {
  readonly change: "add" | "edit" | "delete" | "rename"
  /** Where the file ends up, or, when deleted, where it was. */
  readonly path: string
  /** Differs from `path` only in a rename. */
  readonly from: string
  readonly binary: boolean
  /** This file's part of the patch, byte for byte: a patch in its own right. */
  readonly content: Uint8Array
}

const gitHeader = /^(?=diff --git )/m
const plainHeader = /^(?=--- .*\r?\n\+\+\+ .*\r?\n@@ )/m
const body = /^(@@ |GIT binary patch|Binary files )/m

const describe = (section: string): ReadonlyArray<FilePatch> => {
  const start = body.exec(section)
  const header = Buffer.from(section.slice(0, start?.index), "latin1").toString().replaceAll("\r\n", "\n")
  const [file] = Either.getOrElse(
    Either.try(() => parsePatch(header)),
    () => [],
  )
  if (file?.oldFileName === undefined || file.newFileName === undefined) return []
  const [from = "", to = ""] = [file.oldFileName, file.newFileName].map((name) => name.replace(/^[^/]+\//, ""))
  const facts = { binary: start !== null && start[0] !== "@@ ", content: Buffer.from(section, "latin1") }
  if (file.isDelete || to === "/dev/null") return [{ ...facts, change: "delete", path: from, from }]
  if (file.isCreate || file.isCopy || from === "/dev/null") return [{ ...facts, change: "add", path: to, from: to }]
  return [{ ...facts, change: file.isRename ? "rename" : "edit", path: to, from: file.isRename ? from : to }]
}

/** Splits git's patches and plain unified diffs by file. Text that is neither holds no files. */
export const splitPatch = (patch: string | Uint8Array): ReadonlyArray<FilePatch> => {
  // One character for each byte, since the patched files can be in any encoding.
  const text = Buffer.from(patch)
    .toString("latin1")
    .replace(/^\xef\xbb\xbf/, "")
  const header = gitHeader.test(text) ? gitHeader : plainHeader
  const first = header.exec(text)
  // Editors and clipboards drop the last line end, without which git calls a patch corrupt.
  const whole = text.endsWith("\n") ? text : `${text}\n`
  return first === null ? [] : whole.slice(first.index).split(header).flatMap(describe)
}

export const joinPatches = (files: ReadonlyArray<FilePatch>): Uint8Array =>
  Buffer.concat(files.map((file) => file.content))

/** Every path that the files name, both ends of a rename included. */
export const pathsOf = (files: ReadonlyArray<FilePatch>): ReadonlyArray<string> => [
  ...new Set(files.flatMap((file) => [file.from, file.path])),
]

/** The lines that a file gains ("+") or loses ("-"), without the sign. */
export const changedLines = (file: FilePatch, sign: "+" | "-"): ReadonlyArray<string> => {
  const lines = new TextDecoder().decode(file.content).split(/\r?\n/)
  const start = lines.findIndex((line) => line.startsWith("@@ "))
  return start === -1 ? [] : lines.slice(start).flatMap((line) => (line.startsWith(sign) ? [line.slice(1)] : []))
}

/** The task's fix.patch by file; nothing when it has none. */
export const fixOf = (task: Pick<Task, "files">): ReadonlyArray<FilePatch> =>
  splitPatch(task.files.find((file) => file.path === "fix.patch")?.content ?? "")

export const touchedFiles = (task: Pick<Task, "files">): ReadonlyArray<string> => pathsOf(fixOf(task))

/** The same for two patches that change the same lines, wherever in their files those stand. */
export const fixIdentity = (files: ReadonlyArray<FilePatch>): string =>
  fingerprintOf(files.map((file) => [file.path, changedLines(file, "-"), changedLines(file, "+")]))
