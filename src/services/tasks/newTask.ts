import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { InvalidRequest } from "../../domain/Refusal.js"
import { pathsOf, splitPatch } from "../../domain/tasks/patch.js"
import { Git } from "../ports/Git.js"
import { createTask } from "./createTask.js"
import { fixPatch } from "./fixPatch.js"

export interface NewTaskOptions {
  readonly base: string
  readonly head?: string | undefined
  readonly title?: string | undefined
}

/** Starts a task from a fix: its fix.patch and task.yaml. The prompt and the check are the author's to write. */
export const newTask = Effect.fn("newTask")(function* (project: Project, { base, head, title }: NewTaskOptions) {
  const git = yield* Git
  const [baseSha = "", tip = ""] = yield* git.resolve(project.root, [base, head ?? "HEAD"])
  if ((yield* git.run(project.root, ["merge-base", "--is-ancestor", baseSha, tip], { accept: [1] })).code === 1) {
    return yield* new InvalidRequest({
      problem: `${base} is not in the history of ${head ?? "HEAD"}.`,
      remedy: "Give --base the commit that the fix started from; `git log --oneline` lists them.",
    })
  }
  const patch = yield* fixPatch(project, { base: baseSha, head })
  if (patch.length === 0) {
    return yield* new InvalidRequest({
      problem: `There is no fix: nothing changed between ${base} and ${head ?? "the working tree"}.`,
      remedy: "Give --base the broken commit: the one below the fix, if that is already committed.",
    })
  }
  const files = [{ path: "fix.patch", executable: false, content: patch }]
  const created = yield* createTask(project, { title: title?.trim() || "untitled", baseSha, files })
  return { ...created, base_sha: baseSha, files: pathsOf(splitPatch(patch)) }
})
