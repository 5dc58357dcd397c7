import * as Either from "effect/Either"
import type { TaskDraft } from "../tasks/TaskDraft.js"

/** Something that the other format cannot represent. */
export interface Refused {
  readonly name: string
  readonly reason: string
}

/** A task as another format gives it, or why it gives none. */
export interface Incoming {
  readonly name: string
  readonly draft: Either.Either<TaskDraft, string>
}

/** A path from another's file must stay inside the folder that it is written to. */
export const isContained = (path: string): boolean =>
  !path.includes("\0") &&
  path.split("/").every((part) => part !== "" && part !== "." && part !== ".." && part !== ".git")

export const refuse = (reason: string) => Either.left(reason)

export const titleFrom = (prompt: string): string =>
  (prompt.trim().split("\n", 1)[0] ?? "").replace(/^#+ */, "").slice(0, 120)
