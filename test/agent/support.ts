import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { textFile } from "../../src/domain/files/Bundle.js"
import { Settings } from "../../src/domain/settings/Settings.js"
import { AgentLive } from "../../src/layers/agent/AgentLive.js"
import { MachineLive } from "../../src/layers/MachineLive.js"
import { ProcessLive } from "../../src/layers/ProcessLive.js"
import { WorkspaceLive } from "../../src/layers/workspace/WorkspaceLive.js"
import { Agent } from "../../src/services/ports/Agent.js"
import { Host } from "../../src/services/ports/Host.js"
import { Workspace } from "../../src/services/ports/Workspace.js"
import { writeFiles } from "../support/sandbox.js"

/** Runs a program of the Agent port with the sandbox's environment and home in place of this process's. */
const onSandbox = ({ env, home, root }, settings, use) => {
  const host = Layer.effect(
    Host,
    Effect.map(Host, (real) => ({ ...real, env, home, cwd: root })),
  )
  const layer = Layer.mergeAll(AgentLive, WorkspaceLive).pipe(
    Layer.provide(Layer.fresh(ProcessLive)),
    Layer.provide(host),
    Layer.provide(MachineLive),
  )
  const program = Effect.flatMap(Agent, (agent) => use(agent, Schema.decodeUnknownSync(Settings)(settings)))
  return Effect.runPromise(program.pipe(Effect.scoped, Effect.either, Effect.provide(layer))).then(Either.merge)
}

/** The agent's identity, or its refusal. */
export const identify = (box, settings = {}) =>
  onSandbox(box, settings, (agent, conditions) => agent.identify(conditions))

/** One run in the sandbox's repository, with `files` as its harness. Gives the report, or the refusal. */
export const runOnce = (box, { settings = {}, files = {}, model = "", isolation = "auto", ...request } = {}) =>
  onSandbox(box, settings, (agent, conditions) =>
    Effect.gen(function* () {
      writeFiles(box.root, files)
      const enclosure = yield* (yield* Workspace).enclose(box.root, { isolation, hidden: [join(box.folder, "home")] })
      const harness = { owns: [], files: Object.entries(files).map(([path, text]) => textFile(path, text)), model }
      const report = yield* agent.run(enclosure, {
        conditions,
        prompt: "Fix it.",
        harness,
        timeoutMs: 120_000,
        ...request,
      })
      return { ...report, isolation: enclosure.isolation }
    }),
  )

export const skill = (description, body, paths = "") =>
  `---\ndescription: ${description}\n${paths && `paths: ["${paths}"]\n`}---\n${body}\n`

export const rule = (body, paths) => `---\npaths: ["${paths}"]\n---\n${body}\n`

export const outputs = (report) => report.steps.filter((step) => step._tag === "Tool").map((step) => step.output)
