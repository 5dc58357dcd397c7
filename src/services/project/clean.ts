import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Project } from "../../domain/Project.js"
import { listFolder } from "../files.js"
import { Store } from "../ports/Store.js"
import { Workspace } from "../ports/Workspace.js"

const removeResults = Effect.fn("removeResults")(function* ({ paths }: Project) {
  const fs = yield* FileSystem
  const store = yield* Store
  yield* store.lock(paths.sweepLock, { activity: "an experiment" })
  yield* store.lock(paths.preflightLock, { activity: "a preflight" })
  // Lock files stay, or two processes could each lock a file of their own. Logs go before what they refer to.
  const names = (yield* listFolder(paths.runs)).filter((name) => !name.startsWith("."))
  const logs = names.filter((name) => name.endsWith(".jsonl"))
  for (const name of new Set([...logs, ...names]))
    yield* fs.remove(join(paths.runs, name), { recursive: true, force: true })
  yield* fs.remove(paths.jev, { recursive: true, force: true })
  return logs.length
}, Effect.scoped)

/** Frees the snapshots and workspaces that nothing is using. With `runs`, also deletes this repository's results. */
export const clean = Effect.fn("clean")(function* (project: Project, options: { readonly runs?: boolean } = {}) {
  const results = options.runs ? yield* removeResults(project) : 0
  return { ...(yield* (yield* Workspace).clean(project.settings.environment.sandbox_root)), results }
})
