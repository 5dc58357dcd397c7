import { dirname, join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Bundle, hashBundle } from "../../domain/files/Bundle.js"
import { evidenceOf } from "../../domain/grading/evidence.js"
import { judgeEnding } from "../../domain/grading/outcome.js"
import { InvalidFile } from "../../domain/Refusal.js"
import { AgentSettings } from "../../domain/settings/agent.js"
import { EnvironmentSettings } from "../../domain/settings/environment.js"
import { accountOf, promptOf } from "../../domain/trajectory/agentAccount.js"
import { digestJson } from "../../domain/trajectory/hashedJson.js"
import type { Condition, LauncherConfig } from "../../domain/trajectory/LauncherConfig.js"
import { budgetProblems, type Tool, toolProblems } from "../../domain/trajectory/LauncherResult.js"
import { type Arm, armsOf, type Manifest } from "../../domain/trajectory/Manifest.js"
import { ifMissing, listFolder, readBundle } from "../files.js"
import { Agent } from "../ports/Agent.js"
import { Host } from "../ports/Host.js"
import { Process } from "../ports/Process.js"
import { type Box, Workspace } from "../ports/Workspace.js"
import type { Assignment, Launch, Launcher } from "./Launcher.js"
import { pinExecutable } from "./pins.js"
import { makePrivateFolder } from "./privateRuntime.js"

const readCondition = Effect.fnUntraced(function* (file: string, manifest: Manifest, arm: Arm, condition?: Condition) {
  const invalid = (problem: string) => new InvalidFile({ file, problems: [`arms.${arm.name}${problem}`] })
  if (condition === undefined) return yield* invalid(": is missing; write {} for the agent as it comes")
  const names = condition.tools.map(({ name }) => name)
  for (const problem of toolProblems(manifest, arm, names)) return yield* invalid(`.tools: ${problem}`)

  const tools: Array<Tool> = []
  for (const { name, path, version } of condition.tools) {
    const pin = yield* pinExecutable(path)
    if (pin === undefined) return yield* invalid(`.tools: ${path} must be an executable regular file`)
    tools.push({ name, version, executablePath: pin.path, binaryDigest: pin.digest })
  }
  if (condition.harness === undefined) return { tools, folders: [], files: [] as Bundle }
  const folder = yield* (yield* FileSystem)
    .realPath(resolve(dirname(file), condition.harness))
    .pipe(ifMissing(undefined))
  if (folder === undefined) return yield* invalid(`.harness: ${condition.harness} does not exist`)
  const files = yield* readBundle(
    folder,
    (yield* listFolder(folder)).filter((name) => name !== ".git"),
    folder,
  )
  const trusted = files.find(({ path }) => manifest.oracle.protected_paths.includes(path))
  if (trusted) return yield* invalid(`.harness: ${trusted.path} is protected by the manifest`)
  return { tools, folders: [folder], files }
})

/** A box whose commands find the tools on their PATH, under the names that the launcher file gives. */
const withTools = Effect.fnUntraced(function* (box: Box, bin: string, tools: ReadonlyArray<Tool>) {
  if (tools.length === 0) return box
  const fs = yield* FileSystem
  const { env } = yield* Host
  yield* makePrivateFolder(bin)
  for (const { name, executablePath } of tools) yield* fs.symlink(executablePath, join(bin, name))
  const run: Box["run"] = (command) =>
    box.run({
      ...command,
      env: { ...command.env, PATH: `${bin}:${command.env?.PATH ?? env.PATH ?? ""}` },
      expose: [...(command.expose ?? []), bin, ...tools.map(({ executablePath }) => executablePath)],
    })
  return { ...box, run }
})

/** Runs each arm through one of Cortex's agent adapters, with that arm's harness and tools. */
export const agentLauncher = Effect.fn("agentLauncher")(function* (
  file: string,
  config: Extract<LauncherConfig, { agent: string }>,
  manifest: Manifest,
) {
  if (manifest.model.seed !== undefined) {
    const problem = `agent: ${config.agent} cannot be seeded; give the manifest a model.seed_unsupported_reason instead`
    return yield* new InvalidFile({ file, problems: [problem] })
  }
  const written = new Map(Object.entries(config.arms))
  const arms = new Map(
    yield* Effect.forEach(armsOf(manifest), (arm) =>
      Effect.map(
        readCondition(file, manifest, arm, written.get(arm.name)),
        (condition) => [arm.name, condition] as const,
      ),
    ),
  )
  const agent = yield* Agent
  const conditions = {
    agent: AgentSettings.make({ name: config.agent }),
    environment: Schema.decodeSync(EnvironmentSettings)({}),
  }
  const { name, version, setup } = yield* agent.identify(conditions)
  const program = yield* pinExecutable((yield* (yield* Process).which(config.agent)) ?? "")
  const own = program
    ? [{ name: config.agent, version, executablePath: program.path, binaryDigest: program.digest }]
    : []
  const model = manifest.model.identifier
  const oracleCommands = (manifest.oracle.commands ?? []).map(({ argv }) => argv.join(" "))

  const launch = Effect.fn("agentLauncher.launch")(function* ({ run, arm, folders, timeoutMs }: Assignment) {
    const { tools = [], files = [] } = arms.get(arm.name) ?? {}
    const box = yield* (yield* Workspace).enclose(folders.workspace, {
      isolation: run.provenance.isolation,
      hidden: run.hidden,
    })
    const report = yield* agent.run(yield* withTools(box, join(folders.launcherRuntime, "bin"), tools), {
      conditions,
      prompt: promptOf(manifest),
      harness: { owns: [], files, model },
      timeoutMs,
      testCommands: [...oracleCommands, ...tools.map((tool) => tool.name)],
    })
    const seen = {
      millis: report.secs * 1000,
      trace: report.detail,
      tokens: report.tokens,
      costUsd: report.costUsd,
      evidence: evidenceOf(report, [], "", run.secrets),
    }
    const recourse = judgeEnding(report, { overloaded: false, seen: undefined })?.recourse
    if (recourse)
      return { ...seen, status: "blocked", errors: [`${report.ending}: ${report.detail}`], recourse } satisfies Launch
    if (report.ending === "timeout")
      return { ...seen, status: "timeout", errors: ["the agent ran out of time"] } satisfies Launch

    const account = accountOf(report, [...own, ...tools])
    const errors = [...budgetProblems(manifest, account)]
    // An alias such as "sonnet" or "sonnet[1m]" is part of the name that it stands for.
    if (report.model !== null && !report.model.includes(model.replace(/\[.*/, "")))
      errors.push(`the agent ran ${report.model}, not ${model}`)
    return (
      errors.length > 0 ? { ...seen, status: "failed", errors } : { ...seen, status: account.status, errors, account }
    ) satisfies Launch
  })

  const launcher: Launcher = {
    record: {
      configDigest: digestJson(config),
      argv: [],
      resolvedPath: program?.path,
      binaryDigest: program?.digest,
      agent: { name, version, setup },
      conditions: Object.fromEntries(
        [...arms].map(([arm, { files, tools }]) => [arm, digestJson([hashBundle(files), tools])]),
      ),
    },
    pins: [...own, ...[...arms.values()].flatMap(({ tools }) => tools)].map((tool) => ({
      path: tool.executablePath,
      digest: tool.binaryDigest,
    })),
    hidden: [file, ...[...arms.values()].flatMap(({ folders }) => folders)],
    harnessOf: (arm) => arms.get(arm.name)?.files ?? [],
    launch,
  }
  return launcher
})
