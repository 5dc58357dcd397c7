import * as Layer from "effect/Layer"
import { FileSystemLive } from "./FileSystemLive.js"
import { GitLive } from "./GitLive.js"
import { HostLive } from "./HostLive.js"
import { ProcessLive } from "./ProcessLive.js"
import { StoreLive } from "./StoreLive.js"
import { TreesLive } from "./TreesLive.js"

/** Files, processes and git: all that a program needs unless it runs an agent or a check. */
export const MachineLive = Layer.mergeAll(GitLive, StoreLive, TreesLive).pipe(
  Layer.provideMerge(ProcessLive),
  Layer.provideMerge(Layer.mergeAll(HostLive, FileSystemLive)),
)

export type Machine = Layer.Layer.Success<typeof MachineLive>
