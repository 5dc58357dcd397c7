import * as Effect from "effect/Effect"
import { RolloutsLive } from "../../layers/RolloutsLive.js"
import { text } from "../framework/flags.js"

export const queue = text("queue", "Run on the workers of this Redis URL")

/** Provides workspaces, the agent and an executor. */
export const withExecutor = (_queue: string | undefined) => Effect.provide(RolloutsLive)
