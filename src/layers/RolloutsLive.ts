import * as Layer from "effect/Layer"
import { AgentLive } from "./agent/AgentLive.js"
import { ExecutorLocal } from "./ExecutorLocal.js"
import { WorkspaceLive } from "./workspace/WorkspaceLive.js"

/** Workspaces, the agent and an executor that runs them on this machine. */
export const RolloutsLive = ExecutorLocal.pipe(Layer.provideMerge(AgentLive), Layer.provideMerge(WorkspaceLive))
