import { applyPatch, formatPatch, structuredPatch } from "diff"
import type { FileEdit } from "./Session.js"

/** Files by path; null for one that does not exist. */
export type Contents = ReadonlyMap<string, string | null>

export const pathsEditedBy = (edits: ReadonlyArray<FileEdit>): ReadonlyArray<string> => [
  ...new Set(edits.flatMap((edit) => (edit._tag === "Move" ? [edit.path, edit.to] : [edit.path]))),
]

/** False when the hunks do not fit, or are not hunks. */
export const patched = (content: string, hunks: string): string | false => {
  try {
    return applyPatch(content, hunks)
  } catch {
    return false
  }
}

const edited = (content: string | null, edit: FileEdit): string | null | false => {
  switch (edit._tag) {
    case "Write":
      return edit.content
    case "Move":
    case "Delete":
      return content === null ? false : null
    case "Patch":
      return content !== null && patched(content, edit.hunks)
    case "Replace": {
      if (edit.from === "") return !content && edit.to
      // Claude Code shows a file with CRLF line ends to the model without them, and puts them back.
      const inFile = (text: string) => (content?.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text)
      const parts = content?.split(inFile(edit.from)) ?? []
      return (edit.everywhere ? parts.length >= 2 : parts.length === 2) && parts.join(inFile(edit.to))
    }
  }
}

const MAX_CHANGED_LINES = 5000

/** The git patch that the edits amount to; nothing when they were not made on these contents. */
export const replay = (before: Contents, edits: ReadonlyArray<FileEdit>): string | undefined => {
  const after = new Map(before)
  for (const edit of edits) {
    const content = after.get(edit.path) ?? null
    const result = edited(content, edit)
    if (result === false) return undefined
    after.set(edit.path, result)
    if (edit._tag === "Move") after.set(edit.to, content)
  }
  let patch = ""
  for (const [path, content] of after) {
    const original = before.get(path) ?? null
    if (content === original) continue
    const [isCreate, isDelete] = [original === null, content === null]
    const [from, to] = [isCreate ? "/dev/null" : `a/${path}`, isDelete ? "/dev/null" : `b/${path}`]
    const options = { context: 3, maxEditLength: MAX_CHANGED_LINES }
    const hunks = structuredPatch(from, to, original ?? "", content ?? "", undefined, undefined, options)
    if (hunks === undefined) return undefined
    patch += formatPatch({ ...hunks, isGit: true, isCreate, isDelete })
  }
  return patch
}
