import { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { AgentSettings } from "../../domain/settings/agent.js"
import { Agent, type AgentConditions } from "../../services/ports/Agent.js"
import type { Adapter, AdapterNeeds, FoundAgent } from "./Adapter.js"
import { claudeAdapter } from "./claude.js"
import { codexAdapter } from "./codex.js"
import { commandAdapter } from "./command.js"

const adapters: Record<AgentSettings["name"], Adapter> = {
  claude: claudeAdapter,
  codex: codexAdapter,
  command: commandAdapter,
}

/** Differs once an update has replaced or removed one of the files. */
const stampOf = Effect.fnUntraced(function* ({ programs }: FoundAgent) {
  const fs = yield* FileSystem
  const stamp = (file: string) =>
    Effect.match(fs.stat(file), {
      onFailure: () => "",
      onSuccess: ({ ino, mtime, size }) => JSON.stringify([ino, mtime, `${size}`]),
    })
  return (yield* Effect.forEach(programs, stamp)).join()
})

export const AgentLive = Layer.effect(
  Agent,
  Effect.gen(function* () {
    const machine = yield* Effect.context<AdapterNeeds>()
    // The caller's own scope and services come first; the layer's only fill what is missing.
    const onMachine = Effect.mapInputContext((caller: Context.Context<never>) => Context.merge(machine, caller))
    const oneAtATime = yield* Effect.makeSemaphore(1)
    const found = new Map<string, FoundAgent & { readonly stamp: string }>()

    // Only successes are remembered, so that a worker notices an agent that was installed or logged in later.
    const find = Effect.fn("Agent.find")(function* ({ agent, environment }: AgentConditions) {
      const key = JSON.stringify([agent, environment])
      const known = found.get(key)
      if (known !== undefined && known.stamp === (yield* stampOf(known))) return known
      const fresh = yield* adapters[agent.name]({ agent, environment })
      found.set(key, { ...fresh, stamp: yield* stampOf(fresh) })
      return fresh
    }, oneAtATime.withPermits(1))

    return Agent.of({
      identify: (conditions) => onMachine(Effect.map(find(conditions), ({ identity }) => identity)),
      run: (box, request) => onMachine(Effect.flatMap(find(request.conditions), ({ run }) => run(box, request))),
    })
  }),
)
