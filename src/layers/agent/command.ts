import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { fillPlaceholders, readCommandOutput } from "../../domain/agent/commandOutput.js"
import { layoutOf } from "../../domain/agent/layout.js"
import { agentVariables, filesNamedBy } from "../../domain/agent/variables.js"
import { textFile } from "../../domain/files/Bundle.js"
import { fingerprintOf, sha256 } from "../../domain/files/digest.js"
import { itemsOf } from "../../domain/routing/Item.js"
import { AgentUnavailable } from "../../services/ports/Agent.js"
import { Host } from "../../services/ports/Host.js"
import { type Adapter, runInBox } from "./Adapter.js"
import { findInstallation, installedWith, settingPath } from "./installation.js"

const MAX_HASHED_BYTES = 16 * 2 ** 20

/** The file on this machine that an argument names, if it does. Tasks hold answers, so they never count. */
const fileNamedBy = Effect.fn("fileNamedBy")(function* (word: string) {
  if (!/^(\/|~\/|\.\.?\/|\.evolve\/)/.test(word)) return undefined
  const fs = yield* FileSystem
  const path = yield* settingPath(word)
  const isFile = yield* Effect.match(fs.stat(path), {
    onFailure: () => false,
    onSuccess: (info) => info.type === "File",
  })
  return isFile && !path.includes("/.evolve/tasks/") ? path : undefined
})

/** An interpreter is too large to read at every start; its size tells versions apart. */
const digestOf = Effect.fn("digestOf")(function* (file: string) {
  const fs = yield* FileSystem
  const size = Number((yield* fs.stat(file)).size)
  return size > MAX_HASHED_BYTES ? String(size) : sha256(yield* fs.readFile(file))
})

/** Any program that takes a prompt and edits its working folder. docs/agents.md has the protocol. */
export const commandAdapter: Adapter = Effect.fn("commandAdapter")(function* ({ agent }) {
  const [name, ...words] = agent.command
  const remedy = 'Set agent.command in .evolve/config.yaml, as in `command: ["my-agent", "--yes"]`.'
  if (!name) return yield* new AgentUnavailable({ agent: "command", problem: "agent.command is empty", remedy })
  const installation = yield* findInstallation(agent, name, remedy)
  const named = yield* Effect.forEach(words, fileNamedBy)
  const files = named.filter((file) => file !== undefined)
  const env = agentVariables((yield* Host).env, agent)
  const expose = [...installation.expose, ...(yield* Effect.forEach(files, installedWith)), ...filesNamedBy(env)]
  const setup = fingerprintOf([
    words.filter((_, index) => named[index] === undefined),
    yield* Effect.forEach([installation.program, ...files], digestOf),
  ])

  return {
    identity: {
      name: "command",
      version: setup.slice(0, 8),
      reportsLoading: agent.reports.includes("loading"),
      reportsCost: agent.reports.includes("cost"),
      setup,
    },
    programs: [installation.program, ...files],
    run: Effect.fn("commandAdapter.run")(function* (box, { prompt, harness, timeoutMs, tools }) {
      yield* box.writeScratch([textFile("prompt.txt", prompt)])
      const values = { prompt, prompt_file: join(box.scratch, "prompt.txt"), model: harness.model }
      const run = yield* runInBox(box, {
        argv: [installation.program, ...words.map((word, index) => named[index] ?? fillPlaceholders(word, values))],
        stdin: words.some((word) => /\{prompt(_file)?\}/.test(word)) ? undefined : prompt,
        env: {
          ...env,
          CORTEX_PROMPT_FILE: values.prompt_file,
          CORTEX_MODEL: harness.model,
          CORTEX_TOOLS: tools === false ? "0" : "1",
        },
        expose,
        timeoutMs,
      })
      const items = itemsOf(harness.files, layoutOf(agent)).map((item) => item.name)
      const report = readCommandOutput(run, items)
      return { ...report, version: setup.slice(0, 8), model: report.model ?? (harness.model || null) }
    }),
  }
})
