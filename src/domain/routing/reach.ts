import { fixOf } from "../tasks/patch.js"
import type { Task } from "../tasks/Task.js"
import { type Item, loadsOn } from "./Item.js"

type Evidence = Pick<Task, "files" | "prompt">

/** The files that an agent is expected to touch in a task. */
export interface Footprint {
  /** Files that the fix edits, moves or deletes. */
  readonly existing: ReadonlyArray<string>
  readonly created: ReadonlyArray<string>
  /** Paths in the prompt: @-mentions, quoted names and words with a slash. */
  readonly named: ReadonlyArray<string>
}

const pathsIn = (prompt: string): ReadonlyArray<string> =>
  [...prompt.matchAll(/(?<!\S)@"([^"\n]+)"|([@`]?)([\p{L}\p{N}_./-]+)/gu)].flatMap(([, quoted, mark, word = ""]) => {
    const path = quoted ?? word.replace(/^\.\//, "").replace(/\.+$/, "")
    return quoted !== undefined || path.includes("/") || mark === "@" || (mark === "`" && path.includes("."))
      ? [path]
      : []
  })

const footprints = new WeakMap<Evidence, Footprint>()

export const footprintOf = (task: Evidence): Footprint => {
  const known = footprints.get(task)
  if (known !== undefined) return known
  const fix = fixOf(task)
  const footprint = {
    existing: fix.filter(({ change }) => change !== "add").map(({ from }) => from),
    created: fix.filter(({ change }) => change === "add" || change === "rename").map(({ path }) => path),
    named: pathsIn(task.prompt),
  }
  footprints.set(task, footprint)
  return footprint
}

/** How a task would bring an item into context. "unknown" is a task without a fix, which rules nothing out. */
export type Reach = "always" | "existing" | "named" | "created" | "unknown" | "none"

export const reachOf = (item: Item, task: Evidence): Reach => {
  if (!item.invocable) return "none"
  if (item.paths.length === 0) return "always"
  const footprint = footprintOf(task)
  const way = (["existing", "named", "created"] as const).find((key) =>
    footprint[key].some((path) => loadsOn(item, path)),
  )
  return way ?? (footprint.existing.length + footprint.created.length === 0 ? "unknown" : "none")
}

/** Whether a rollout of this task can be expected to see the item. */
export const canLoad = (item: Item, task: Evidence): boolean => reachOf(item, task) !== "none"
